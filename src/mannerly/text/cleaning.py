"""Classic cleaning for word-based models: plain lower-case lemmas, with no stop words."""

import re
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING

from mannerly.errors import MissingExtraError
from mannerly.text.chunks import ByChunk

if TYPE_CHECKING:
    from mannerly.text.spelling import Speller

# Negations stay, and so do pronouns, which say at whom a message is aimed.
STOP_WORDS = frozenset(
    """a about above after again also am an and any are as at be been before being below between both but by can could
    did do does doing during each few for from further had has have having here how if in into is it its itself just
    may might more most of on once only onto or other over own same shall should so some such than that the then there
    these this those through to too under until upon very was were what when where which while who whom why with would
    """.split()  # noqa: SIM905
)
_WORD = re.compile(r"[^\W\d_]+")
_NEGATION = re.compile(r"\b(?:can'?t|cannot|won't|ain'?t)\b|n't\b")
_CLITIC = re.compile(r"(?<=\w)'(?:s|re|ve|ll|d|m)\b")
_ACCENT = re.compile("[\u0300-\u036f]")
_LONGEST = 40


def plain_words(text: str) -> list[str]:
    folded = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).lower()
    return _WORD.findall(_CLITIC.sub("", _NEGATION.sub(" not", folded)))


class Cleaner:
    def __init__(self, speller: "Speller | None" = None) -> None:
        try:
            from simplemma import lemmatize  # noqa: PLC0415 - an extra
        except ImportError as error:
            raise MissingExtraError("cleaning") from error

        @lru_cache(maxsize=1 << 17)
        def lemma(word: str) -> str:
            word = speller.correct(word) if speller else word
            return "" if word in STOP_WORDS else lemmatize(word, "en").lower()

        self._lemmas = ByChunk(lambda chunk: [*filter(None, (lemma(word[:_LONGEST]) for word in plain_words(chunk)))])

    def __call__(self, text: str) -> str:
        return " ".join(self._lemmas(text))
