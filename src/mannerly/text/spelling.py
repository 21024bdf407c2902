"""Spelling correction that leaves abuse alone. A dictionary would make "batch" of "biatch"."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from mannerly.errors import MissingExtraError

_EDITS = 2
_SHORTEST, _SHORTEST_FOR_TWO = 5, 8
"""Shorter words are one edit, or two, away from too many others."""
_COMMON = 10_000
"""A word that is near only to rarer ones is more often slang or a name than a typo."""


class Speller:
    """Corrects plain typos of common words. Leaves `known` words, and those that resemble or hold an `abusive` one."""

    def __init__(self, abusive: Iterable[str], known: Iterable[str]) -> None:
        self._closest = _lookup()
        self._abusive = sorted(abusive)
        self._known = {*known, *self._abusive, *word_counts()}
        self._inside = re.compile("|".join(re.escape(word) for word in self._abusive if len(word) > 3) or "$^")

    def correct(self, word: str) -> str:
        if len(word) < _SHORTEST or not word.isascii() or word in self._known:
            return word
        meant = self._closest(word)
        if not meant or meant[0] != word[0] or self._inside.search(word):  # People seldom miss the first letter.
            return word
        return word if extractOne(word, self._abusive, scorer=OSA.distance, score_cutoff=_EDITS) else meant


@cache
def word_counts() -> Counter[str]:
    lines = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig").splitlines()
    return Counter({word: int(count) for word, count in map(str.split, lines)})


@cache
def _lookup() -> Callable[[str], str | None]:
    try:
        from symspellpy import SymSpell, Verbosity  # noqa: PLC0415 - an extra
        from symspellpy.abstract_distance_comparer import AbstractDistanceComparer  # noqa: PLC0415
        from symspellpy.editdistance import DistanceAlgorithm, EditDistance  # noqa: PLC0415
    except ImportError as error:
        raise MissingExtraError("cleaning") from error

    class Distance(AbstractDistanceComparer):  # type: ignore[misc]
        """symspellpy's own is written in Python, and takes most of a look-up's time."""

        def distance(self, first: str, second: str, most: int) -> int:
            distance = OSA.distance(first, second, score_cutoff=most)
            return distance if distance <= most else -1

    index = SymSpell(_EDITS, distance_comparer=EditDistance(DistanceAlgorithm.USER_PROVIDED, Distance()))
    for word, count in word_counts().most_common(_COMMON):
        index.create_dictionary_entry(word, count)

    def closest(word: str) -> str | None:
        # Most typos are one edit away, and that search is much the quicker.
        found = index.lookup(word, Verbosity.TOP, 1)
        if not found and len(word) >= _SHORTEST_FOR_TWO:  # Two slips count if they only double or move letters.
            found = [far for far in index.lookup(word, Verbosity.TOP, _EDITS) if set(far.term) == set(word)]
        return found[0].term if found else None

    return closest
