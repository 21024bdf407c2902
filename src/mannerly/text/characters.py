"""Characters as they look: emoji as words, decorated letters as plain ones, invisible ones gone."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from mannerly.text.reading import Edit

UNUSUAL = re.compile(r"[^\t-\r -~]")
"""Text with none of these looks as it was typed."""

_PICTOGRAPHS = re.compile(
    "[\u203c-\u2bff\U0001f000-\U0001faff][\u200d\ufe0f\u203c-\u2bff\U0001f000-\U0001faff\U000e0020-\U000e007f]{0,200}"
)
_REVERSED = re.compile("\u202e([^\u202c\n]+)")
_COLOUR = re.compile(r"\x1b\[[0-9;:]{0,40}m|\x03[0-9]{1,2}(?:,[0-9]{1,2})?")
_LATIN_LETTER = re.compile(
    r"(?:LATIN (?:\w+ LETTER|LETTER SMALL CAPITAL)|INDICATOR SYMBOL LETTER) (?:DOTLESS |SCRIPT )?([A-Z])(?: WITH .*)?$"
)
# Marks cover zalgo; surrogates cannot be encoded for the tokenizer.
_UNSEEN_CATEGORIES = {"Cc", "Cf", "Cs", "Mn", "Me"}
_SPECIAL = dict.fromkeys("\u115f\u1160\u3164\uffa0", "") | {"\u2800": " ", "\x85": " "}
_SPECIAL |= dict.fromkeys("\u2018\u2019\u00b4", "'") | dict.fromkeys("\u201c\u201d", '"')


def uncoloured(text: str) -> Iterator[Edit]:
    """Terminals, Discord's `ansi` blocks and IRC show these codes as colours. Read as text, they join the next word."""
    return ((*match.span(), "") for match in _COLOUR.finditer(text))


def unreversed(text: str) -> Iterator[Edit]:
    """A right-to-left override shows what follows it backwards."""
    return ((*match.span(), match[1][::-1]) for match in _REVERSED.finditer(text))


def emoji_names(text: str) -> Iterator[Edit]:
    for run in _PICTOGRAPHS.finditer(text):
        for start, end, name in _named(run[0]):
            yield run.start() + start, run.start() + end, name


@lru_cache(maxsize=1 << 9)
def _named(pictographs: str) -> list[Edit]:
    import emoji  # noqa: PLC0415 - its table is slow to load, and most messages have no emoji

    names, previous = [], ""
    for found in emoji.emoji_list(pictographs):
        symbol = found["emoji"]
        if len(symbol.rstrip("\ufe0f")) == 1 and plain_character(symbol[0]).isalpha():
            continue  # A letter in a box is used to spell.
        name = re.sub(r"[:_]", " ", emoji.EMOJI_DATA[symbol]["en"])
        names.append((found["match_start"], found["match_end"], name * (symbol != previous)))
        previous = symbol
    return names


def plain_characters(text: str) -> Iterator[Edit]:
    for match in UNUSUAL.finditer(text):
        if (plain := plain_character(match[0])) != match[0]:
            yield (*match.span(), plain)


@lru_cache(maxsize=1 << 14)
def plain_character(character: str) -> str:
    if character in _SPECIAL:
        return _SPECIAL[character]
    if letter := _LATIN_LETTER.search(unicodedata.name(character, "")):
        return letter[1].lower()
    parts = unicodedata.normalize("NFKD", character)
    return "".join(part for part in parts if unicodedata.category(part) not in _UNSEEN_CATEGORIES)
