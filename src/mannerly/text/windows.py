"""Long text is judged whole, in overlapping windows of tokens."""

WINDOW = 126
OVERLAP = 18


def window_starts(tokens: int) -> range:
    return range(0, max(tokens - OVERLAP, 1), WINDOW - OVERLAP)


def windows(tokens: list[int]) -> list[list[int]]:
    """Split tokens that stand between an opening and a closing marker; each window gets both."""
    if len(tokens) <= WINDOW + 2:
        return [tokens]
    opening, *inner, closing = tokens
    return [[opening, *inner[start : start + WINDOW], closing] for start in window_starts(len(inner))]
