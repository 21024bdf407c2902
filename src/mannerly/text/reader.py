"""The one way in which both training and serving read a message."""

import re
from collections.abc import Iterator
from functools import lru_cache

from mannerly.text import characters, markup
from mannerly.text.lexicon import LONGEST_WORD, Lexicon
from mannerly.text.reading import Edit, Reading

_CHUNK = re.compile(r"\S+")
_WORD = re.compile(r"[\w@$¢€£](?:[\w@$!*#%&|+~^.¢€£¡-]*[\w$*])?")
_SPACED = re.compile(r"(?<![\w'])[a-zA-Z0-9@$](?:[ ._*/\n-]{1,3}[a-zA-Z0-9@$!](?![\w'])){2,}")
_LETTER = re.compile(r"[a-zA-Z0-9@$!]")
_HANDLE = re.compile(r"@(?!(?:everyone|here|user)$)\w[\w.-]*")


class Reader:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        # Chat repeats its words, so most messages are read with a few look-ups.
        self._repairs = lru_cache(maxsize=1 << 16)(self._find_repairs)

    def read(self, text: str) -> Reading:
        reading = Reading(text)
        if not (text.isascii() and text.isprintable()):
            for step in (characters.unreversed, characters.emoji_names, characters.plain_characters):
                reading = reading.edited(step(reading.text))
        if markup.HINT.search(reading.text):
            for step in (markup.elements, markup.emphasis):
                reading = reading.edited(step(reading.text))
        if _SPACED.search(reading.text):
            reading = reading.edited(self._joined(reading.text))
        if any(map(self._repairs_if_short, reading.text.split())):
            reading = reading.edited(self._repaired(reading.text))
        return reading

    def _joined(self, text: str) -> Iterator[Edit]:
        for match in _SPACED.finditer(text):
            places = [letter.start() for letter in _LETTER.finditer(text, *match.span())]
            letters = "".join(text[place] for place in places).lower()
            if sum(map(str.isalpha, letters)) * 2 > len(letters):
                first = 0
                for word in self.lexicon.words_in(letters):
                    yield places[first], places[first + len(word) - 1] + 1, word
                    first += len(word)

    def _repaired(self, text: str) -> Iterator[Edit]:
        for chunk in _CHUNK.finditer(text):
            for start, end, word in self._repairs_if_short(chunk[0]):
                yield chunk.start() + start, chunk.start() + end, word

    def _repairs_if_short(self, chunk: str) -> tuple[Edit, ...]:
        """Long chunks stay out of the cache, which would otherwise have no bound in bytes."""
        return self._repairs(chunk) if len(chunk) <= LONGEST_WORD else self._find_repairs(chunk)

    def _find_repairs(self, chunk: str) -> tuple[Edit, ...]:
        return tuple(
            (*match.span(), word) for match in _WORD.finditer(chunk) if (word := self._repair(match[0].lower()))
        )

    def _repair(self, word: str) -> str | None:
        unmasked = self.lexicon.unmask(word)
        if (
            unmasked not in self.lexicon.sensitive
            and _HANDLE.fullmatch(word)
            and word[1:] not in self.lexicon.sensitive
        ):
            return "@user"  # Nobody is to blame for what another member is called.
        return unmasked
