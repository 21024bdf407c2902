"""What can go wrong, and background work that outlives it."""

import asyncio
import logging
import traceback
from collections.abc import Coroutine
from typing import Any

from mannerly.errors import MannerlyError, StoreError

log = logging.getLogger("mannerly.discord")


class RefusedError(MannerlyError):
    """Asking again would not help. The message is fit to show in Discord."""


class UnreachableError(MannerlyError):
    """Discord did not answer properly, and may later."""


def log_failure(doing: str, error: BaseException) -> None:
    """An unforeseen error's own message might quote a member, so only its kind and place are logged."""
    if isinstance(error, RefusedError | UnreachableError | StoreError):
        log.warning("Could not %s. %s", doing, error)
    else:
        place = "".join(traceback.format_tb(error.__traceback__))
        log.error("Could not %s: %s\n%s", doing, type(error).__name__, place)


class Tasks:
    def __init__(self) -> None:
        self.running: set[asyncio.Task[Any]] = set()

    def start(self, doing: str, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work, name=doing)
        self.running.add(task)
        task.add_done_callback(self._ended)
        return task

    async def stop(self, patience: float = 0) -> None:
        """Lets the work, and the work that it starts, go on for at most `patience` seconds."""
        deadline = asyncio.get_running_loop().time() + patience
        while self.running and (left := deadline - asyncio.get_running_loop().time()) > 0:
            await asyncio.wait(self.running, timeout=left)
        while self.running:
            for task in self.running:
                task.cancel()
            await asyncio.wait(self.running)

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self.running.remove(task)
        if not task.cancelled() and (error := task.exception()):
            log_failure(task.get_name(), error)
