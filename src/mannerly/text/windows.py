"""Long text is judged whole, in overlapping windows of tokens."""

from collections.abc import Container
from itertools import pairwise

WINDOW = 126
OVERLAP = 18
_SHORTEST_SENTENCE, _DILUTING = 3, 8


def window_starts(tokens: int) -> range:
    return range(0, max(tokens - OVERLAP, 1), WINDOW - OVERLAP)


def windows(tokens: list[int]) -> list[list[int]]:
    """Split tokens that stand between an opening and a closing marker; each window gets both."""
    if len(tokens) <= WINDOW + 2:
        return [tokens]
    opening, *inner, closing = tokens
    return [[opening, *inner[start : start + WINDOW], closing] for start in window_starts(len(inner))]


def sentence_parts(window: list[int], stops: Container[int]) -> list[slice]:
    """The sentences of a window that have enough other tokens around them to be diluted."""
    last = len(window) - 1
    ends = [at + 1 for at in range(1, last - 1) if window[at] in stops and window[at + 1] not in stops]
    spans = pairwise([1, *ends, last])
    return [slice(start, end) for start, end in spans if _SHORTEST_SENTENCE <= end - start <= last - 1 - _DILUTING]
