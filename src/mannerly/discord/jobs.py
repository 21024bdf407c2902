"""Carries cases out: starts each step that is due, records it, and ends when Discord matches the stored case."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from mannerly.discord.casefile import CaseFile, Fate
from mannerly.discord.docket import Docket
from mannerly.discord.faults import Tasks, UnreachableError, log_failure
from mannerly.discord.steps import Done, Step, Steps
from mannerly.errors import StoreError
from mannerly.store.store import Document

_MOST_JOBS = 2_000
_ALERT, _SYNC = "show an alert", "record a case's progress"
_ALERT_WAITS, _EDIT_WAITS = 1.5, 0.5


@dataclass
class _Job:
    community: str
    case_id: int
    file: CaseFile | None = None
    stale: bool = True
    # What has been done and is not yet stored.
    progress: Document = field(default_factory=dict)
    fates: dict[str, Fate] = field(default_factory=dict)
    shown: object = None
    running: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    failures: Counter[str] = field(default_factory=Counter)
    broken: set[str] = field(default_factory=set)

    def note(self, done: Done) -> None:
        self.progress |= done.progress
        self.fates |= done.fates
        self.file = self.file and self.file.after(*done)


def _looks(file: CaseFile) -> object:
    return file.case.revision, file.copies, file.progress | {"alert": None}


class Jobs:
    def __init__(self, docket: Docket, steps: Steps, tasks: Tasks) -> None:
        self._docket, self._steps, self._tasks = docket, steps, tasks
        self._jobs: dict[int, _Job] = {}
        self._thread = ThreadPoolExecutor(1, "mannerly-progress")

    def follow(self, community: str, case_id: int, revision: int | None = None) -> None:
        """A case that finds no room stays pending in the store, and is offered again."""
        if job := self._jobs.get(case_id):
            job.stale |= revision is None or not job.file or job.file.case.revision < revision
        elif len(self._jobs) < _MOST_JOBS:
            job = self._jobs[case_id] = _Job(community, case_id)
        if job:
            self._advance(job)

    def _advance(self, job: _Job) -> None:
        if file := job.file:
            for name, step in self._steps.due(file):
                self._start(job, name, partial(self._take, job, step))
            if file.pending and job.shown != _looks(file) and file.progress.get("alert") != []:
                self._start(job, _ALERT, partial(self._alert, job, file))
        idle = not job.running
        if job.stale or job.progress or job.fates or (file and (file.owes_strike or (idle and file.pending))):
            self._start(job, _SYNC, partial(self._sync, job, idle))
        if not job.running:
            del self._jobs[job.case_id]

    def _start(self, job: _Job, name: str, work: Callable[[], Awaitable[None]]) -> None:
        if name not in job.running and name not in job.broken:
            job.running[name] = self._tasks.start(name, self._run(job, name, work))

    async def _run(self, job: _Job, name: str, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
            job.failures.pop(name, None)
        except (UnreachableError, StoreError) as error:
            log_failure(f"{name} yet (case {job.case_id})", error)
            job.failures[name] += 1
            await asyncio.sleep(min(2 ** (job.failures[name] - 1), 60))
        except Exception as error:
            log_failure(f"{name} (case {job.case_id})", error)
            job.broken.add(name)
        del job.running[name]
        self._advance(job)

    async def _take(self, job: _Job, step: Step) -> None:
        job.note(await step())

    async def _alert(self, job: _Job, file: CaseFile) -> None:
        """A short wait lets one alert, or one edit, tell of several steps."""
        if "alert" in file.progress:
            await asyncio.sleep(_EDIT_WAITS)
        elif others := [task for name, task in job.running.items() if name not in (_ALERT, _SYNC)]:
            await asyncio.wait(others, timeout=_ALERT_WAITS)
        if latest := job.file:
            job.note(await self._steps.alert(latest))
            job.shown = _looks(latest)

    async def _sync(self, job: _Job, idle: bool) -> None:
        progress, fates, file = dict(job.progress), dict(job.fates), job.file
        job.stale = False
        try:
            if not (file and (progress or fates or file.owes_strike or (idle and file.pending))):
                stored = await asyncio.to_thread(self._docket.read, job.community, job.case_id)
            else:
                loop = asyncio.get_running_loop()
                stored = await loop.run_in_executor(self._thread, self._docket.record, file.case, progress, fates, idle)
                job.progress = {key: value for key, value in job.progress.items() if progress.get(key, ...) != value}
                job.fates = {key: fate for key, fate in job.fates.items() if fates.get(key) != fate}
        except StoreError:
            job.stale = True
            raise
        job.file = stored and stored.after(job.progress, job.fates)
        if not stored:
            job.progress, job.fates = {}, {}
