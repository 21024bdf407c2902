"""The bot in its default mode, on SQLite. A message is done once it is judged and any case on it is stored."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from bot_process import MEMBERS, Tally, numbered, running_bot
from scene import Scene, until  # bot_process has put the tests on the path.
from sqlalchemy import func, select

from mannerly.discord.commands import _OUTCOMES
from mannerly.discord.docket import Docket
from mannerly.store.tables import copies
from mannerly.verdict import Action
from timing.pace import paced, timed
from timing.workloads import Feature, Timer, Workload

_MOST_MESSAGES, _ASKING_AT_ONCE = 100_000, 4
_FLAGGED = _OUTCOMES[Action.REVIEW], _OUTCOMES[Action.REMOVE]


class _Members:
    def __init__(self, scene: Scene, tally: Tally) -> None:
        self._scene, self._discord, self._tally = scene, scene.discord, tally
        self._posted, self._askers = 0, count(10_000)

    def post(self, items: list[str] | list[bytes]) -> range:
        before, tally = self._posted, self._tally
        self._discord.call(self._send(items))
        self._wait(lambda: tally.judged.value == self._posted)
        self._wait(lambda: self._stored() >= tally.flagged.value)
        return range(before, tally.judged.value)

    def ask(self, texts: list[str]) -> list[str]:
        """`/mannerly check` offers the polite version. One member may not ask often."""

        def check(text: str, member: int) -> str:
            return self._scene.command("check", [("text", 3, text)], by=member)["content"]

        with ThreadPoolExecutor(_ASKING_AT_ONCE) as askers:
            return [answer for answer in askers.map(check, texts, self._askers) if answer.startswith(_FLAGGED)]

    def settle(self) -> None:
        """Warnings and alerts have pauses of their own, so they are not timed to their end."""
        self._wait(lambda: not Docket(self._scene.store).pending())

    async def _send(self, items: list[str] | list[bytes]) -> None:
        for item in items:
            number, author = self._posted, 1_000 + self._posted % MEMBERS
            if isinstance(item, str):
                payload = numbered(number, item, author)
            else:
                self._discord.files[path := f"/attachments/{number}.jpg"] = item
                attachment = {"filename": "image.jpg", "url": self._discord.url + path}
                payload = numbered(number, "", author, attachments=[attachment])
            self._posted += 1
            await self._discord.dispatch("MESSAGE_CREATE", payload)
            if number % 100 == 0:
                await asyncio.sleep(0)  # The same loop answers the bot's requests.

    def _stored(self) -> int:
        with self._scene.store.database.reading() as connection:
            return connection.scalar(select(func.count()).select_from(copies))

    def _wait(self, condition: Callable[[], bool]) -> None:
        until(lambda: self._tally.faults.value or condition())
        assert not self._tally.faults.value, "The bot skipped something, or logged a fault."
        assert not self._discord.faults, self._discord.faults


@contextmanager
def bot(folder: Path) -> Iterator[Timer]:
    scene, tally = Scene(None, None, {}), Tally(_MOST_MESSAGES)
    members = _Members(scene, tally)

    def rate(workload: Workload, seconds: float) -> float:
        answer = timed(members.ask if workload.feature is Feature.REWRITING else members.post)

        def work(items: list) -> float:
            took = answer(items)
            members.settle()
            return took

        return paced(work, workload, seconds)

    with running_bot(scene.discord, folder, "warn", tally) as (_, scene.store):
        yield rate
