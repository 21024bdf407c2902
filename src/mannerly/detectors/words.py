"""A community's own lists of words and phrases."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from mannerly.errors import SettingsError
from mannerly.text.reader import Reader
from mannerly.text.reading import Span

# Thai, Chinese and Japanese put no spaces between words, so each of their characters stands alone.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+[+#]*")


class WordList:
    """Matches whole words, in any letter case, on text as it was read."""

    def __init__(self, entries: Iterable[str], reader: Reader) -> None:
        self._by_first_word: dict[str, list[list[str]]] = defaultdict(list)
        for entry in sorted(entries, key=len, reverse=True):
            words = [word.casefold() for word in _WORD.findall(reader.read(entry).text)]
            # These would match every link or every mention.
            if not words or (words in (["url"], ["user"]) and not entry.isalpha()):
                raise SettingsError(f"The word list entry {entry!r} holds no word. Links belong in the domain lists.")
            self._by_first_word[words[0]].append(words)

    def __bool__(self) -> bool:
        return bool(self._by_first_word)

    def find(self, text: str) -> Iterator[Span]:
        """Spans in order, none overlapping."""
        if not self:
            return
        matches = list(_WORD.finditer(text))
        words = [match[0].casefold() for match in matches]
        free = 0
        for at, word in enumerate(words):
            for phrase in self._by_first_word.get(word, ()):
                if at >= free and words[at : at + len(phrase)] == phrase:
                    free = at + len(phrase)
                    yield matches[at].start(), matches[free - 1].end()
