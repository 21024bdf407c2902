"""Finds the word behind a disguise: look-alike letters, leetspeak, masks, stretching and spacing."""

import math
import re
from collections import ChainMap
from collections.abc import Iterator, KeysView, MutableMapping, Sequence
from copy import copy
from itertools import product

LONGEST_WORD = 24

LOOK_ALIKES = str.maketrans(
    "аьвсԁеёғԍһніїјкӏмпорԛгѕтυѵԝхуzαβϲεηικμνορτωχγςσυπ¢€£¡",
    "abbcdeefghhiijklmnopqrstuvwxyzabcenikuvoptwxysouncefi",
)
_LEET = [str.maketrans("013457@$!|+", f"o{one}east" + f"asi{one}t") for one in "il"]
_NOT_LETTER = re.compile(r"[^a-z]")
_MASKED = re.compile(r"[a-z][a-z*#%&@$!^]{3,}|[a-z][a-z\d]{3,}[a-z]")
_STRETCH = re.compile(r"(.)\1\1")
_RUN = re.compile(r"(.)\1++")
_MOST_RUNS = 6


class Lexicon:
    """Ordinary words, and the sensitive ones that people hide from filters; each commonest first.

    A guess that could change an innocent word is made only when the result is a sensitive word.
    """

    def __init__(self, ordinary: Sequence[str], sensitive: Sequence[str]) -> None:
        self.sensitive: frozenset[str] = frozenset()
        self._rank: MutableMapping[str, int] = {word: rank for rank, word in enumerate(ordinary)}
        self._typos: MutableMapping[str, str] = {}
        self._by_shape: dict[tuple[str, int], tuple[str, ...]] = {}
        self._hide(sensitive)

    def also_hiding(self, phrases: Sequence[str]) -> "Lexicon":
        """A lexicon in which the words of `phrases` are sensitive too. It shares this one's large tables."""
        if not phrases:
            return self
        other = copy(self)
        other._rank, other._typos = ChainMap({}, self._rank), ChainMap({}, self._typos)
        other._by_shape = dict(self._by_shape)
        other._hide(re.findall(r"\b[a-z]{3,}\b", " ".join(phrases).lower()))
        return other

    def _hide(self, words: Sequence[str]) -> None:
        for rank, word in enumerate(words, len(self.sensitive)):
            self._rank[word] = rank
            shape = word[0], len(word)
            self._by_shape[shape] = (*self._by_shape.get(shape, ()), word)
            for typo in _typos(word):
                self._typos.setdefault(typo, word)
        self.sensitive = self.sensitive.union(words)
        self.words: KeysView[str] = self._rank.keys()

    def unmask(self, word: str) -> str | None:
        """The word that a lower-case `word` disguises, if it is a disguise."""
        if word in self._rank:
            return None
        if word.isascii():
            return self._respelt(word) if word.isalpha() else self._deciphered(word)
        latin = word.translate(LOOK_ALIKES)
        if not latin.isascii():
            return None
        if re.search("[a-z]", word):
            return self.unmask(latin) or latin
        # Wholly Cyrillic or Greek, so probably a real word of that script.
        return latin if len(latin) > 3 and latin in self.sensitive else None

    def words_in(self, letters: str) -> list[str]:
        """Spaced-out letters as the likeliest run of known words; empty if there is none."""
        letters = letters.translate(_LEET[0])
        size, rank = len(letters), self._rank
        # For each end that words reach: their least cost, and where the last of them starts.
        best = {0: (0.0, 0)}
        for start in range(size):
            if start in best:
                for end in range(start + 1, min(start + LONGEST_WORD, size) + 1):
                    if letters[start:end] in rank:
                        option = best[start][0] + math.log(rank[letters[start:end]] + 10), start
                        if end not in best or option < best[end]:
                            best[end] = option
        end, words = size, []
        while end and end in best:
            start = best[end][1]
            words.append(letters[start:end])
            end = start
        return words[::-1]

    def _respelt(self, word: str) -> str | None:
        parts = _RUN.split(word)  # Every second part is a repeated letter.
        if 0 < len(parts) // 2 <= _MOST_RUNS:
            choices = [(part * 2, part) if at % 2 else (part,) for at, part in enumerate(parts)]
            known = self._rank if _STRETCH.search(word) else self.sensitive if len(word) > 5 else ()
            spellings = [spelling for spelling in map("".join, product(*choices)) if spelling in known]
            if spellings:
                return max(spellings, key=len)
        return self._typos.get(word)

    def _deciphered(self, word: str) -> str | None:
        letters = _NOT_LETTER.sub("", word)
        has_digit = any(map(str.isdigit, word))
        if len(word) < 3 or len(letters) < 1 + has_digit:
            return None  # A number or a product code, such as 455 or A55.
        code = len(word) == 3 and (word[0].isdigit() or word[-1].isdigit())  # Such as 1st or md5.
        for table in _LEET:
            guess = word.translate(table)
            if guess in (self.sensitive if code else self._rank):
                return guess
            if guess.isalpha() and (respelt := self._respelt(guess)) in self.sensitive:
                return respelt
        if _MASKED.fullmatch(word):
            for candidate in self._by_shape.get((word[0], len(word)), ()):
                if all(seen == real or not seen.isalpha() for seen, real in zip(word, candidate, strict=True)):
                    return candidate
        joined = _NOT_LETTER.sub("", word.translate(_LEET[0]))
        if len(joined) > 3 and (joined in self.sensitive or ("*" in word and joined in self._rank)):
            return joined
        return None


def _typos(word: str) -> Iterator[str]:
    """A dropped vowel or two swapped letters, in a word long enough to stay recognisable."""
    if len(word) < 5:
        return
    for at in range(1, len(word) - 1):
        if word[at] in "aeiou":
            yield word[:at] + word[at + 1 :]
        if at < len(word) - 2:
            yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
