"""People repeat their words, so work that never crosses a space is done once for each chunk between spaces."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import TypeVar

_Part = TypeVar("_Part")
_MOST, _LONGEST = 1 << 17, 40
"""Together they bound the memory."""


class ByChunk(dict[str, Sequence[_Part]]):
    """Gives the parts of a text, from a function that gives those of a chunk."""

    def __init__(self, parts_of: Callable[[str], Sequence[_Part]]) -> None:
        self._parts_of = parts_of

    def __call__(self, text: str) -> list[_Part]:
        return list(chain.from_iterable(map(self.__getitem__, text.split())))

    def __missing__(self, chunk: str) -> Sequence[_Part]:
        parts = tuple(self._parts_of(chunk))
        if len(chunk) <= _LONGEST:
            if len(self) >= _MOST:
                self.clear()
            self[chunk] = parts
        return parts
