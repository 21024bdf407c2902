"""Rate limits."""

import time
from collections.abc import Hashable

from cachetools import LRUCache


class Limit:
    """For each key, `burst` uses at once, and then one for every so many seconds."""

    def __init__(self, burst: int, every: float) -> None:
        self._slack, self._every = (burst - 1) * every, every
        self._rested_at = LRUCache[Hashable, float](10_000)

    def take(self, key: Hashable) -> bool:
        return take_all((self, key))


def take_all(*uses: tuple[Limit, Hashable]) -> bool:
    """Uses every limit or none, so that a member who is over theirs does not use up the channel's."""
    now = time.monotonic()
    debts = [max(limit._rested_at.get(key, now) - now, 0) for limit, key in uses]
    if any(debt > limit._slack for debt, (limit, _) in zip(debts, uses, strict=True)):
        return False
    for debt, (limit, key) in zip(debts, uses, strict=True):
        limit._rested_at[key] = now + debt + limit._every
    return True
