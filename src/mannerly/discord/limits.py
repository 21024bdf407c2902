"""Rate limits, and the bounded memory that they and others keep."""

import time
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Recent(Generic[_Value]):
    """Holds the values that were put last."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[Hashable, _Value] = OrderedDict()

    def get(self, key: Hashable) -> _Value | None:
        return self._values.get(key)

    def put(self, key: Hashable, value: _Value) -> None:
        self._values[key] = value
        self._values.move_to_end(key)
        if len(self._values) > self._size:
            self._values.popitem(last=False)


class Limit:
    """For each key, `burst` uses at once, and then one for every so many seconds."""

    def __init__(self, burst: int, every: float) -> None:
        self._slack, self._every = (burst - 1) * every, every
        self._rested_at: Recent[float] = Recent(10_000)

    def take(self, key: Hashable) -> bool:
        return take_all((self, key))


def take_all(*uses: tuple[Limit, Hashable]) -> bool:
    """Uses every limit or none, so that a member who is over theirs does not use up the channel's."""
    now = time.monotonic()
    debts = [max((limit._rested_at.get(key) or now) - now, 0) for limit, key in uses]
    if any(debt > limit._slack for debt, (limit, _) in zip(debts, uses, strict=True)):
        return False
    for debt, (limit, key) in zip(debts, uses, strict=True):
        limit._rested_at.put(key, now + debt + limit._every)
    return True
