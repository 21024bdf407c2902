"""Spelling correction that leaves abuse alone. A dictionary would make "batch" of "biatch"."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from mannerly.errors import MissingExtraError

DICTIONARY = "frequency_dictionary_en_82_765.txt"
_EDITS = 2
_SHORTEST, _SHORTEST_FOR_TWO = 5, 8
"""Shorter words are one edit, or two, away from too many others."""


class Speller:
    """Leaves `known` words, those that resemble or hold an `abusive` one, and those that `sounds_rude` picks."""

    def __init__(self, abusive: Iterable[str], known: Iterable[str], sounds_rude: Callable[[str], bool]) -> None:
        self._sounds_rude = sounds_rude
        self._abusive = sorted(abusive)
        self._known = {*known, *self._abusive}
        self._inside = re.compile("|".join(re.escape(word) for word in self._abusive if len(word) > 3) or "$^")
        self._closest = _lookup()

    def correct(self, word: str) -> str:
        if len(word) < _SHORTEST or not word.isascii() or word in self._known or self._inside.search(word):
            return word
        best = self._closest(word)
        if best is None:
            return word
        if not best.distance or best.term in self._abusive:
            return str(best.term)
        near = extractOne(word, self._abusive, scorer=OSA.distance, score_cutoff=_EDITS)
        return word if near or self._sounds_rude(word) else str(best.term)


@cache
def _lookup() -> Any:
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
    index.load_dictionary(str(files("symspellpy") / DICTIONARY), 0, 1, encoding="utf-8")

    def closest(word: str) -> Any:
        # Most typos are one edit away, and that search is much the quicker.
        found = index.lookup(word, Verbosity.TOP, 1)
        if not found and len(word) >= _SHORTEST_FOR_TWO:
            found = index.lookup(word, Verbosity.TOP, _EDITS)
        return found[0] if found else None

    return closest
