"""Chat markup as a client shows it."""

import re
from collections.abc import Iterator

from mannerly.text.reading import Edit

# `re` skips ahead quickly only if a pattern opens with a set of characters, or each of its branches with one character.
# So these patterns take a character first, and then look back.
HINT = re.compile(r"<|~|\||`|\*|_|://|\.(?<=[wW]{3}\.)")
"""Text with none of these has no markup."""

_ELEMENT = re.compile(
    r"""[hHwW<~|`] (?:
        (?P<link>(?i:(?<=\bh)ttps?://|(?<=\bw)ww\.)[^\s<>()\[\]|]+)
      | (?<=<) (?: (?P<mention>@[!&]?\d+) | (?P<channel>\#\d+) | a?:(?P<emoji>\w{1,32}):\d+ ) >
      | (?<=~)~ | (?<=\|)\| | (?<=`)`* )""",
    re.VERBOSE,
)
_SHOWN_AS = {"link": "url", "mention": "@user", "channel": "#channel", None: ""}
# Emphasis inside a word is left to the lexicon, which can tell `f**k` from `i**dio**t`.
_EMPHASIS = re.compile(r"(([*_])(?<![\w*].)\2{0,2})(?=[^\s*_])(?P<inside>.{0,200}?[^\s*_])\1(?![\w*])")


def elements(text: str) -> Iterator[Edit]:
    for match in _ELEMENT.finditer(text):
        name = match["emoji"]
        yield (*match.span(), f" {name.replace('_', ' ')} " if name else _SHOWN_AS[match.lastgroup])


def emphasis(text: str) -> Iterator[Edit]:
    for match in _EMPHASIS.finditer(text):
        yield (*match.span(1), "")
        yield match.end("inside"), match.end(), ""
