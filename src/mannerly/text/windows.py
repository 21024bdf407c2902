"""Long text is judged whole, in overlapping windows of tokens, and sentence by sentence."""

import re

WINDOW = 126
OVERLAP = 18
SENTENCE = re.compile(r"\S[^.!?\n]*[.!?]*")
_SHORTEST, _DILUTING = 8, 30


def window_starts(tokens: int) -> range:
    return range(0, max(tokens - OVERLAP, 1), WINDOW - OVERLAP)


def windows(tokens: list[int]) -> list[list[int]]:
    """Split tokens that stand between an opening and a closing marker; each window gets both."""
    if len(tokens) <= WINDOW + 2:
        return [tokens]
    opening, *inner, closing = tokens
    return [[opening, *inner[start : start + WINDOW], closing] for start in window_starts(len(inner))]


def surrounded_sentences(text: str) -> list[re.Match[str]]:
    """Those with enough other characters around them to dilute them."""
    return [match for match in SENTENCE.finditer(text) if _SHORTEST <= len(match[0]) <= len(text) - _DILUTING]
