"""Linear models over words and pairs of words, alone or as a vote among many."""

import io
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Counts = tuple[NDArray[np.uint32], NDArray[np.intp]]
_WORD = re.compile(r"\w+|[!?*$@]")


def counted_terms(text: str) -> Counts:
    """The hash of each term in a text, and how often it occurs."""
    words = _WORD.findall(text.lower())
    terms = map(str.encode, [*words, *map(" ".join, pairwise(words))])
    return np.unique(np.fromiter(map(crc32, terms), np.uint32), return_counts=True)


def tf_idf(counts: Counts, terms: NDArray[np.uint32], idf: NDArray[np.float32]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The places of a text's terms among the sorted `terms`, and their values."""
    hashes, times = counts
    places = np.searchsorted(terms, hashes) % len(terms)
    known = terms[places] == hashes
    values = (1 + np.log(times[known])) * idf[places[known]]
    return places[known], values / (np.sqrt(np.square(values).sum()) or 1)


class TermModel:
    """Its weights have the shape (terms, voters, labels)."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        names = "terms", "idf", "weights", "biases"
        self._terms, self._idf, self._weights, self._biases = (np.load(io.BytesIO(files[f"{n}.npy"])) for n in names)

    def logits(self, texts: Sequence[str]) -> NDArray[np.float64]:
        return np.array([*map(self._logits, texts)])

    def _logits(self, text: str) -> NDArray[np.float64]:
        places, values = tf_idf(counted_terms(text), self._terms, self._idf)
        votes = np.einsum("t,tvl->vl", values, self._weights[places]) + self._biases
        # The logit of the voters' mean probability.
        yes, no = (np.logaddexp.reduce(-np.logaddexp(0, sign * votes)) for sign in (-1, 1))
        return np.asarray(yes - no)
