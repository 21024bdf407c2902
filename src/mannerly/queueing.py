"""Checks for an event loop: batched across callers, run on other threads, and never queued without bound."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from mannerly.errors import OverloadedError
from mannerly.moderator import Moderator, accepted
from mannerly.verdict import Verdict

SHORT = 1_000
"""Jobs over this many characters have a lane of their own, so that they do not hold up chat."""
_OVERHEAD = 50
"""What a text costs beside its characters."""


class _Job(NamedTuple):
    moderator: Moderator
    texts: Sequence[str]
    cost: int
    verdicts: asyncio.Future[list[Verdict]]


class _Lane:
    def __init__(self, capacity: int) -> None:
        self._capacity, self._load = capacity, 0
        self._waiting: list[_Job] = []
        self._thread = ThreadPoolExecutor(1, "mannerly-check")
        self._worker: asyncio.Task[None] | None = None

    def submit(self, job: _Job) -> None:
        if self._load and self._load + job.cost > self._capacity:
            raise OverloadedError("Too many texts are waiting to be checked. Try again in a moment.")
        self._load += job.cost
        self._waiting.append(job)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())

    async def _work(self) -> None:
        """Whatever arrives during one batch makes the next, so nothing waits for a timer."""
        while self._waiting:
            by_moderator = defaultdict(list)
            for job in self._waiting:
                by_moderator[job.moderator].append(job)
            self._waiting = []
            for moderator, jobs in by_moderator.items():
                await self._run(moderator, [job for job in jobs if not job.verdicts.done()])
                self._load -= sum(job.cost for job in jobs)

    async def _run(self, moderator: Moderator, jobs: list[_Job]) -> None:
        texts = [text for job in jobs for text in job.texts]
        batch = asyncio.get_running_loop().run_in_executor(self._thread, moderator.check_many, texts)
        await asyncio.wait([batch])
        start = 0
        for job in jobs:
            if not job.verdicts.done():
                if error := batch.exception():
                    job.verdicts.set_exception(error)
                else:
                    job.verdicts.set_result(batch.result()[start : start + len(job.texts)])
            start += len(job.texts)


class CheckQueue:
    """Each lane holds `capacity` characters; past that, a call raises `OverloadedError` at once."""

    def __init__(self, capacity: int = 500_000) -> None:
        self._short, self._long = _Lane(capacity), _Lane(capacity)

    async def check(self, moderator: Moderator, text: str) -> Verdict:
        return (await self.check_many(moderator, [text]))[0]

    async def check_many(self, moderator: Moderator, texts: Sequence[str]) -> list[Verdict]:
        cost = sum(len(accepted(text)) + _OVERHEAD for text in texts)
        job = _Job(moderator, texts, cost, asyncio.get_running_loop().create_future())
        (self._short if cost <= SHORT else self._long).submit(job)
        return await job.verdicts
