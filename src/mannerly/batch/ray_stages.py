"""Streams Python objects through stages on Ray Data."""

import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import ray
import ray.data

from mannerly.batch.scanner import ONE_THREAD
from mannerly.errors import FileError, MannerlyError


@dataclass(frozen=True)
class Stage:
    """Its tasks can be run again on any node, and a worker process serves one after another."""

    work: Callable[[Any], Iterator[Any]]
    light: bool = False
    """A light stage mostly waits for the next, so it must not take a core from it."""

    def task(self) -> Callable[[Any], Iterator[Any]]:
        def run(block: Any) -> Iterator[Any]:
            os.environ.update(ONE_THREAD)
            for item in _items(block):
                try:
                    yield from map(_block, [item] if isinstance(item, Exception) else self.work(item))
                except (MannerlyError, OSError) as error:  # Raised here, it would reach the user as a traceback.
                    yield _block(error)

        run.__name__ = self.work.__qualname__  # For Ray's logs and process titles.
        return run


def streamed(items: Sequence[Any], *stages: Stage) -> Iterator[Any]:
    """What the last stage yields, in order."""
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = False
    context.execution_options.preserve_order = True
    context.target_max_block_size = 1  # Each item is passed on at once, as a task of its own.
    data: Any = ray.data.from_arrow([*map(_block, items)])
    cpus = int(ray.cluster_resources().get("CPU", 0))
    few = ray.data.TaskPoolStrategy(size=min(len(items), max(2, cpus // 4)))
    for stage in stages:
        cores: dict[str, Any] = {"num_cpus": 0, "compute": few} if stage.light else {"num_cpus": 1}
        data = data.map_batches(stage.task(), batch_size=None, batch_format="pyarrow", **cores)
    try:
        for block in data.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
            for item in _items(block):
                if isinstance(item, Exception):
                    raise item
                yield item
    except ray.exceptions.RayError as error:
        raise FileError(f"Ray gave up. The same command resumes the scan. {error}") from error


def _block(item: Any) -> Any:
    return pa.table({"item": pa.array([pickle.dumps(item)], pa.large_binary())})


def _items(block: Any) -> Iterator[Any]:
    return map(pickle.loads, block["item"].to_pylist())
