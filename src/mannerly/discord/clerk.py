"""Stores sightings in order. While the database is away, warnings and alerts go ahead, and deletions wait."""

import asyncio
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import TYPE_CHECKING

from mannerly.discord.faults import Tasks, log, log_failure
from mannerly.discord.filing import Filing, unfiled
from mannerly.discord.jobs import Jobs
from mannerly.discord.limits import Limit
from mannerly.discord.sightings import Sighting
from mannerly.discord.steps import Step, Steps
from mannerly.errors import StoreError
from mannerly.store.store import Document

if TYPE_CHECKING:
    from mannerly.discord.actions import Actions

_CAPACITY, _BATCH = 20_000, 50


@dataclass
class _Waiting:
    sighting: Sighting
    early: asyncio.Task[None] | None = None
    done: Document = field(default_factory=dict)


class Clerk:
    def __init__(self, filing: Filing, steps: Steps, jobs: Jobs, actions: "Actions", tasks: Tasks) -> None:
        self._filing, self._steps, self._jobs, self._actions, self._tasks = filing, steps, jobs, actions, tasks
        self._waiting: deque[_Waiting] = deque()
        self._thread = ThreadPoolExecutor(1, "mannerly-filing")
        self._away = False
        self._early_once, self._early_in_server, self._complaints = Limit(1, 300), Limit(20, 3), Limit(1, 60)

    def submit(self, sighting: Sighting) -> None:
        if len(self._waiting) >= _CAPACITY:
            if self._complaints.take(None):
                log.error("Too many cases are waiting for the database. New ones are skipped.")
            return
        self._waiting.append(_Waiting(sighting))
        if self._away:
            self._go_ahead(self._waiting[-1])
        if len(self._waiting) == 1:
            self._tasks.start("store cases", self._work())

    async def _work(self) -> None:
        """A server's cases that arrive during one transaction make the next, so a raid syncs the disk seldom."""
        most = _BATCH
        while self._waiting:
            batch = [*next(groupby(islice(self._waiting, most), lambda waiting: waiting.sighting.post.community))[1]]
            try:
                await self._store(batch)
            except StoreError as error:
                if not self._away:
                    log_failure("store a case yet", error)
                    self._away = True
                    for waiting in self._waiting:
                        self._go_ahead(waiting)
                await asyncio.sleep(1)
                continue
            except Exception as error:
                if len(batch) > 1:
                    most = 1  # One bad case must not take the others along.
                    continue
                log_failure("store a case", error)
            self._away = False
            for _ in batch:
                self._waiting.popleft()

    async def _store(self, batch: list[_Waiting]) -> None:
        await asyncio.gather(*(waiting.early for waiting in batch if waiting.early))
        sightings = ((waiting.sighting, waiting.done) for waiting in batch)
        files = await asyncio.get_running_loop().run_in_executor(self._thread, self._filing.file, *sightings)
        for waiting, file in zip(batch, files, strict=True):
            if file:
                self._jobs.follow(file.case.community, file.case.id)
            # If the case had an alert already, the early one could never be erased.
            if (alert := waiting.done.get("alert")) and not (file and file.progress["alert"] == alert):
                self._tasks.start("delete a spare alert", self._actions.delete_own(*alert))

    def _go_ahead(self, waiting: _Waiting) -> None:
        post = waiting.sighting.post
        copy = post.community, post.author, hash(waiting.sighting.gist)
        if self._early_once.take(copy) and self._early_in_server.take(post.community):
            waiting.early = self._tasks.start("act ahead of the database", self._act_early(waiting))

    async def _act_early(self, waiting: _Waiting) -> None:
        """What is not done in time is left to the case's job."""

        async def take(step: Step) -> None:
            waiting.done |= (await step()).progress

        with suppress(StoreError, TimeoutError):
            if await asyncio.wait_for(asyncio.to_thread(self._filing.has_case, waiting.sighting), 1):
                return
        file = unfiled(waiting.sighting)
        steps = [*(step for _, step in self._steps.due(file)), lambda: self._steps.alert(file)]
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*map(take, steps), return_exceptions=True), 10)
