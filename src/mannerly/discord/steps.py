"""What a case still needs. Each step stands alone, and can be taken again after a crash."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from mannerly.discord.casefile import CaseFile, Fate, is_ahead
from mannerly.discord.docket import Docket
from mannerly.discord.faults import RefusedError, log_failure
from mannerly.discord.limits import Limit, take_all
from mannerly.discord.rules import Servers
from mannerly.store import Case, Status
from mannerly.store.store import Document

if TYPE_CHECKING:
    from mannerly.discord.actions import Actions

DO_NOT_CLICK = "This looks like a scam. Do not click its links, scan its codes or send anything."
_TIMELY = timedelta(minutes=10)


class Done(NamedTuple):
    progress: Document
    fates: dict[str, Fate] = {}  # noqa: RUF012 - never changed


Step = Callable[[], Awaitable[Done]]


class Steps:
    def __init__(self, actions: "Actions", docket: Docket, servers: Servers) -> None:
        self._actions, self._docket, self._servers = actions, docket, servers
        self._writers = ThreadPoolExecutor(8, "mannerly-warnings")
        self._to_member, self._in_channel, self._in_server = Limit(3, 30), Limit(5, 15), Limit(15, 5)
        self._alerts, self._notices = Limit(20, 3), Limit(1, 300)

    def due(self, file: CaseFile) -> Iterator[tuple[str, Step]]:
        """Everything but the alert, which tells of these."""
        for place in {copy.place for copy in file.doomed}:
            yield f"delete in {place}", partial(self._sweep, file, place)
        warned = file.by_place("warned:")
        for place, message in file.by_place("warn:").items():
            if place not in warned:
                yield f"warn in {place}", partial(self._warn, file, place, message)
            elif file.overturned and warned[place].isdigit():
                yield f"take back a warning in {place}", partial(self._withdraw, place, warned[place])
        if file.timeout != file.progress.get("timed_out"):
            yield "change a timeout", partial(self._time_out, file)
        if file.appeal_waits and "appeal_told" not in file.progress:
            yield "pass on an appeal", partial(self._pass_on_appeal, file)

    async def alert(self, file: CaseFile) -> Done:
        case = file.case
        try:
            if file.progress.get("alert"):
                await self._actions.edit_alert(file)
            elif "alert" not in file.progress and case.status is Status.OPEN:
                if self._alerts.take(case.community):
                    return Done({"alert": await self._actions.post_alert(file)})
                if self._notices.take(case.community):
                    notice = "Cases are coming in too fast to post each one. `/mannerly queue` lists them all."
                    await self._actions.tell_moderators(case.community, notice)
        except RefusedError as error:
            log_failure(f"alert the moderators of server {case.community}", error)
        return Done({"alert": file.progress.get("alert", [])})

    async def _sweep(self, file: CaseFile, place: str) -> Done:
        keys = [copy.key for copy in file.doomed if copy.place == place]
        removed = await asyncio.gather(*(self._actions.remove(file.case, place, key) for key in keys))
        return Done({}, {key: Fate.REMOVED if gone else Fate.REFUSED for key, gone in zip(keys, removed, strict=True)})

    async def _warn(self, file: CaseFile, place: str, message: str) -> Done:
        case, key = file.case, f"warned:{place}"
        if file.overturned or case.erased or datetime.now(UTC) - case.created_at > _TIMELY:
            return Done({key: "late"})
        member = case.community, case.author, place
        if not take_all((self._to_member, member), (self._in_channel, place), (self._in_server, case.community)):
            return Done({key: "limited"})
        try:
            return Done({key: await self._actions.warn(case, place, message, await self._wording(case))})
        except RefusedError as error:
            log_failure(f"warn in channel {place}", error)
            return Done({key: "refused"})

    async def _wording(self, case: Case) -> str:
        if case.label == "scam":
            return DO_NOT_CLICK
        write = self._servers[case.community].rules.moderator.warning
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._writers, write, case.author_name or "", case.text or "", case.verdict)

    async def _withdraw(self, place: str, warning: str) -> Done:
        with suppress(RefusedError):
            await self._actions.delete_own(place, warning)
        return Done({f"warned:{place}": "withdrawn"})

    async def _time_out(self, file: CaseFile) -> Done:
        case, progress = file.case, file.progress
        running = is_ahead(progress.get("timed_out")) and not progress.get("timeout_refused")
        refused = not case.author
        if case.author and (is_ahead(file.timeout) or running):
            # A member has one timeout, which another of their cases may need for longer.
            until = await asyncio.to_thread(self._docket.timeout, case.community, case.author)
            try:
                await self._actions.time_out(case, until)
            except RefusedError as error:
                log_failure(f"change the timeout of case {case.id}", error)
                refused = True
            if not (running or refused):
                await self._actions.offer_appeal(file)
        return Done({"timed_out": file.timeout, "timeout_refused": refused})

    async def _pass_on_appeal(self, file: CaseFile) -> Done:
        with suppress(RefusedError):
            case = file.case
            await self._actions.tell_moderators(case.community, f"The member appeals case {case.id}.", case.id)
        return Done({"appeal_told": True})
