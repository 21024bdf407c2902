"""Checks for an event loop: batched across callers, run on other threads, and never queued without bound."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

from mannerly.errors import OverloadedError
from mannerly.moderator import Moderator, accepted
from mannerly.verdict import Verdict

SHORT = 1_000
"""Jobs over this many characters have a lane of their own, so that they do not hold up chat."""
_OVERHEAD = 50
"""What a text costs beside its characters."""
_TURN = 20_000
"""A larger job is checked this much at a time, so that others can pass it."""


@dataclass
class _Job:
    moderator: Moderator
    texts: deque[str]
    """Those that are still to be checked."""
    cost: int
    answer: asyncio.Future[list[Verdict]]
    verdicts: list[Verdict] = field(default_factory=list)

    def next_turn(self) -> list[str]:
        turn, cost = [], 0
        while self.texts and cost < _TURN:
            turn.append(self.texts.popleft())
            cost += len(turn[-1]) + _OVERHEAD
        return turn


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
                await self._run(moderator, [job for job in jobs if not job.answer.done()])
                self._load -= sum(job.cost for job in jobs if job.answer.done())
                self._waiting += [job for job in jobs if not job.answer.done()]

    async def _run(self, moderator: Moderator, jobs: list[_Job]) -> None:
        turns = [job.next_turn() for job in jobs]
        texts = [text for turn in turns for text in turn]
        try:
            verdicts = iter(await asyncio.get_running_loop().run_in_executor(self._thread, moderator.check_many, texts))
        except Exception as error:
            for job in jobs:
                if not job.answer.done():
                    job.answer.set_exception(error)
            return
        for job, turn in zip(jobs, turns, strict=True):
            job.verdicts += islice(verdicts, len(turn))
            if not (job.texts or job.answer.done()):
                job.answer.set_result(job.verdicts)


class CheckQueue:
    """Each lane holds `capacity` characters; past that, a call raises `OverloadedError` at once."""

    def __init__(self, capacity: int = 500_000) -> None:
        self._capacity = capacity
        self._short, self._long = _Lane(capacity), _Lane(capacity)

    async def check(self, moderator: Moderator, text: str) -> Verdict:
        return (await self.check_many(moderator, [text]))[0]

    async def check_many(self, moderator: Moderator, texts: Sequence[str]) -> list[Verdict]:
        cost = sum(len(accepted(text)) + _OVERHEAD for text in texts)
        # A job counts for half a lane at most, so that one huge batch does not shut everyone else out.
        job = _Job(moderator, deque(texts), min(cost, self._capacity // 2), asyncio.get_running_loop().create_future())
        (self._short if cost <= SHORT else self._long).submit(job)
        return await job.answer
