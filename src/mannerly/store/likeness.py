"""When two texts count as the same."""

import re

from rapidfuzz import fuzz

from mannerly.text import characters
from mannerly.text.reading import Reading

NEAR = 88
"""The least similarity of two gists, out of 100."""
_MENTION = re.compile(r"<(?:@[!&]?|#)\d+>|@(?:everyone|here)\b")
_WORD = re.compile(r"[^\W_]+")
_STRETCHED = re.compile(r"(\D)\1{2,}")


def gist(text: str) -> str:
    """A text's words, without the case, punctuation, mentions and look-alike letters that vary between copies."""
    reading = Reading(_MENTION.sub(" ", text))
    if not text.isascii():
        for step in (characters.emoji_names, characters.plain_characters):
            reading = reading.edited(step(reading.text))
    return _STRETCHED.sub(r"\1\1", " ".join(_WORD.findall(reading.text.casefold())))


def same_gist(one: str, other: str) -> bool:
    return bool(one and fuzz.ratio(one, other, score_cutoff=NEAR))
