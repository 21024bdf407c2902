"""Keeps a measurement to its time."""

import time
from collections.abc import Callable

from timing.workloads import Workload

_GROWTH = 15


def paced(work: Callable[[list], float], workload: Workload, seconds: float) -> float:
    """Items a second, over ever larger helpings of new items. `work` gives the seconds that a helping took."""
    work(workload.warm_up)
    done, spent, size = 0, 0.0, len(workload.warm_up)
    while spent < 0.7 * seconds and (items := workload.items[done : done + size]):
        spent += work(items)
        done += len(items)
        size = max(1, min(_GROWTH * done, int((seconds - spent) * done / spent)))
    return done / spent


def timed(answer: Callable[[list], list]) -> Callable[[list], float]:
    """`answer` gives one answer for each item, or raises."""

    def work(items: list) -> float:
        started = time.perf_counter()
        answers = answer(items)
        took = time.perf_counter() - started
        assert len(answers) == len(items), f"{len(items)} items got {len(answers)} answers."
        return took

    return work
