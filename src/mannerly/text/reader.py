"""The one way in which both training and serving read a message."""

import re
from collections.abc import Iterator

from mannerly.text import characters, markup
from mannerly.text.lexicon import LONGEST_WORD, Lexicon
from mannerly.text.reading import Edit, Reading

_CHUNK = re.compile(r"\S+")
_WORD = re.compile(r"[\w@$¢€£][\w@$!*#%&|+~^.¢€£¡-]*")
_TRAILING = "@!#%&|+~^.¢€£¡-"
_PUNCTUATION = ".,:;!?'\"()"
_GAP, _LETTER = r"[ ._*/\n-]", re.compile(r"[a-zA-Z0-9@$!]")
_SPACED = re.compile(rf"(?<![\w'])[a-zA-Z0-9@$](?:{_GAP}{{1,3}}{_LETTER.pattern}(?![\w'])){{2,}}")
_SPACED_HINT = re.compile(rf"{_GAP}{_LETTER.pattern}{_GAP}{{1,3}}{_LETTER.pattern}(?![\w'])")
"""The second and third of spaced-out letters, which are many times quicker to search for."""
_HANDLE = re.compile(r"@(?!(?:everyone|here|user)$)\w[\w.-]*")
_MOST_REMEMBERED = 1 << 16
_TO_PLAIN = characters.uncoloured, characters.unreversed, characters.emoji_names, characters.plain_characters


class Reader:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        # Chunks between spaces that need no repair. Chat repeats its words, so most messages take only look-ups.
        self._sound: set[str] = set()

    def read(self, text: str) -> Reading:
        reading = Reading(text)
        if not (text.isascii() and text.isprintable()) and characters.UNUSUAL.search(text):
            for step in _TO_PLAIN:
                reading = reading.edited(step(reading.text))
        if markup.HINT.search(reading.text):
            for step in (markup.elements, markup.emphasis):
                reading = reading.edited(step(reading.text))
        if _SPACED_HINT.search(reading.text):
            reading = reading.edited(self._joined(reading.text))
        if not self._sound.issuperset(chunks := reading.text.split()):
            reading = reading.edited(self._repaired(reading.text, chunks))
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

    def _repaired(self, text: str, chunks: list[str]) -> Iterator[Edit]:
        repairs = {chunk: found for chunk in set(chunks) - self._sound if (found := self._repairs(chunk))}
        for chunk in _CHUNK.finditer(text) if repairs else ():
            for start, end, word in repairs.get(chunk[0], ()):
                yield chunk.start() + start, chunk.start() + end, word

    def _repairs(self, chunk: str) -> list[Edit]:
        repairs = [] if chunk.strip(_PUNCTUATION).lower() in self.lexicon.words else list(self._unmasked(chunk))
        if not repairs and len(chunk) <= LONGEST_WORD:  # Longer ones would leave the set with no bound in bytes.
            if len(self._sound) >= _MOST_REMEMBERED:
                self._sound.clear()
            self._sound.add(chunk)
        return repairs

    def _unmasked(self, chunk: str) -> Iterator[Edit]:
        for match in _WORD.finditer(chunk):
            typed = match[0].rstrip(_TRAILING)
            if word := self._repair(typed.lower()):
                yield match.start(), match.start() + len(typed), word

    def _repair(self, word: str) -> str | None:
        unmasked, sensitive = self.lexicon.unmask(word), self.lexicon.sensitive
        if word.startswith("@") and _HANDLE.fullmatch(word) and unmasked not in sensitive and word[1:] not in sensitive:
            return "@user"  # Nobody is to blame for what another member is called.
        return unmasked
