"""Edited text that remembers where each part came from."""

from bisect import bisect_right
from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

Span = tuple[int, int]
Edit = tuple[int, int, str]
"""Start, end, and what to put there."""

_Move = tuple[int, int, int, int]
"""Start and end after an edit, then start and end before it."""


class Reading(NamedTuple):
    text: str
    passes: tuple[list[_Move], ...] = ()

    def edited(self, edits: Iterable[Edit]) -> "Reading":
        """Apply edits, which must be in order and must not overlap."""
        parts: list[str] = []
        moves: list[_Move] = []
        copied = shift = 0
        for start, end, replacement in edits:
            parts += (self.text[copied:start], replacement)
            moves.append((start + shift, start + shift + len(replacement), start, end))
            shift += len(replacement) - (end - start)
            copied = end
        if not moves:
            return self
        return Reading("".join(parts) + self.text[copied:], (moves, *self.passes))

    def typed_span(self, start: int, end: int) -> Span:
        """Where a non-empty span of this text stands in the text as it was typed."""
        for moves in self.passes:
            start, end = _source(moves, start)[0], _source(moves, end - 1)[1]
        return start, end


def stripped_span(text: str) -> Span:
    return len(text) - len(text.lstrip()), len(text.rstrip())


def _source(moves: list[_Move], position: int) -> Span:
    index = bisect_right(moves, position, key=itemgetter(0)) - 1
    if index >= 0:
        _, new_end, old_start, old_end = moves[index]
        if position < new_end:
            return old_start, old_end
        position += old_end - new_end
    return position, position + 1
