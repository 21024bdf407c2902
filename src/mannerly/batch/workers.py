"""Judges batches in order: in this process if they are few, and in a process for each core if they are many.

Each worker has a pipe of its own, so either end sees the other die. A `ProcessPoolExecutor` shares one, and hangs if
a worker is killed as it answers.
"""

import os
import signal
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue

from mannerly.batch.inputs import Message
from mannerly.batch.results import Results, results_of, texts_to_judge
from mannerly.batch.scanner import ONE_THREAD, Scanner
from mannerly.errors import FileError, MannerlyError

_AHEAD = 3
"""How many batches are read ahead for each worker. With fewer in all, workers would not pay for their start."""


def judged(
    batches: Iterator[list[Message]], scanner: Scanner, saved_in: Path | None, workers: int
) -> Generator[Results, None, None]:
    head = list(islice(batches, _AHEAD * workers + 1))
    # Several workers would make an LLM miss its deadlines.
    if len(head) > _AHEAD * workers and workers > 1 and not scanner.llm:
        yield from _in_workers(chain(head, batches), scanner, saved_in, workers)
    else:
        for batch in chain(head, batches):
            yield results_of(batch, *scanner.verdicts(texts_to_judge(batch), saved_in if len(head) > 1 else None))


def _in_workers(
    batches: Iterable[list[Message]], scanner: Scanner, saved_in: Path | None, workers: int
) -> Iterator[Results]:
    idle: SimpleQueue[Connection] = SimpleQueue()
    waiting: deque[Future[Results]] = deque()

    def ask(batch: list[Message]) -> Results:
        pipe = idle.get()
        try:
            pipe.send(texts_to_judge(batch))
            answer = pipe.recv()
        except (EOFError, OSError) as error:
            raise FileError("A worker died, perhaps for lack of memory. Run again with fewer --workers.") from error
        finally:
            idle.put(pipe)
        if isinstance(answer, Exception):
            raise answer
        return results_of(batch, *answer)

    with ThreadPoolExecutor(workers) as threads, ExitStack() as running:
        for _ in range(workers):
            idle.put(running.enter_context(_worker(scanner, saved_in)))
        for batch in batches:
            waiting.append(threads.submit(ask, batch))
            while waiting and (len(waiting) > _AHEAD * workers or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


@contextmanager
def _worker(scanner: Scanner, saved_in: Path | None) -> Iterator[Connection]:
    from unittest.mock import patch  # noqa: PLC0415 - slow to import

    spawn = get_context("spawn")
    ours, theirs = spawn.Pipe()
    process = spawn.Process(target=_serve, args=(theirs, scanner, saved_in), daemon=True)
    # The last variable keeps it from importing code that lies in the current folder.
    with theirs, patch.dict(os.environ, ONE_THREAD, PYTHONSAFEPATH="1"):
        process.start()
    try:
        yield ours
    finally:
        process.kill()
        process.join()


def _serve(pipe: Connection, scanner: Scanner, saved_in: Path | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the scan, which ends its workers.
    with suppress(EOFError, ConnectionError):
        while True:
            texts = pipe.recv()
            try:
                answer: object = scanner.verdicts(texts, saved_in)
            except (MannerlyError, OSError) as error:
                answer = error
            pipe.send(answer)
