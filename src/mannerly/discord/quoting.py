"""Members' text made safe to show: no markup, no mention and no link that can be clicked."""

import re

_UNSENDABLE = re.compile("[\ud800-\udfff\0\u202a-\u202e\u2066-\u2069]")
_MARKUP = re.compile(r"[\\*_~|`<>\[\]]")
_LINKING = re.compile(r":(?=[/\\])|(?<=\w)\.(?=\w)")


def clipped(text: str, limit: int) -> str:
    """At most `limit` UTF-16 units, which is within Discord's limits however they are counted."""
    units = _UNSENDABLE.sub("\ufffd", text).encode("utf-16-le")
    if len(units) <= 2 * limit:
        return units.decode("utf-16-le")
    return units[: 2 * limit - 2].decode("utf-16-le", "ignore") + "…"


def quoted(text: str, limit: int, around: int = 0) -> str:
    """One line of at most `limit` units, which includes the place `around`."""
    start = max(around - limit // 5, 0) if len(text) > limit // 2 else 0
    line = _MARKUP.sub(r"\\\g<0>", " ".join(text[start:].split()))
    return clipped("…" * bool(start) + _LINKING.sub(r"[\g<0>]", line).replace("@", "@\u200b"), limit)
