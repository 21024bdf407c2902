"""A value from the database, kept in memory so that scoring need not ask for it."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from mannerly.errors import MannerlyError
from mannerly.store.keys import KNOWN_AFTER

_PATIENCE = 0.3
_Value = TypeVar("_Value")
_log = logging.getLogger(__name__)


async def until_known() -> None:
    """Called after a change, so that whichever worker gets the caller's next request has seen it."""
    await asyncio.sleep(KNOWN_AFTER)


class Fresh(Generic[_Value]):
    """Read again in the background while it is in use. If the database is slow or down, the last value serves."""

    def __init__(self, read: Callable[[], _Value]) -> None:
        self._read, self._value = read, read()
        self._read_at = self._asked_at = time.monotonic()
        self._reading: asyncio.Task[None] | None = None
        self._failing = False

    async def get(self) -> _Value:
        now = time.monotonic()
        if now - self._asked_at > KNOWN_AFTER / 2 and not self._reading:
            self._asked_at, self._reading = now, asyncio.create_task(self._refresh())
        if now - self._read_at > KNOWN_AFTER and self._reading and (left := self._asked_at + _PATIENCE - now) > 0:
            await asyncio.wait([self._reading], timeout=0 if self._failing else left)
        return self._value

    async def _refresh(self) -> None:
        try:
            self._value = await asyncio.to_thread(self._read)
            self._read_at, self._failing = self._asked_at, False
        except MannerlyError as error:
            if not self._failing:
                _log.warning("Going on with the last known keys and policy. %s", error)
            self._failing = True
        finally:
            self._reading = None
