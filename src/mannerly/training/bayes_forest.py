"""Axobot's method, as a reference for the scam benchmark: a vote among naive Bayes models."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
import snowballstemmer
from numpy.typing import NDArray
from sklearn.ensemble import BaggingClassifier
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.naive_bayes import MultinomialNB

_STOP_WORDS = ENGLISH_STOP_WORDS - {"everyone", "here"}  # On Discord these two ping a whole server.
_STEMMER = snowballstemmer.stemmer("english")


def clean(text: str) -> str:
    text = re.sub(r"<a?:\w+:\d+>", " discordemoji ", text)
    folded = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return " ".join(_STEMMER.stemWords([word for word in re.findall("[a-z]+", folded) if word not in _STOP_WORDS]))


class BayesForest:
    def __init__(self, link_score: Callable[[str], float], trees: int = 300) -> None:
        """`link_score` gives the score of a message's worst link."""
        self._link_score = link_score
        self._counts = CountVectorizer(analyzer=self._terms)
        self._forest = BaggingClassifier(MultinomialNB(), trees, max_samples=0.7, bootstrap=False, random_state=0)

    def fit(self, texts: Sequence[str], scam: Sequence[int]) -> "BayesForest":
        self._forest.fit(self._counts.fit_transform(texts), scam)
        return self

    def certainty(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """The share of the models that vote scam."""
        counts = self._counts.transform(texts)
        pairs = zip(self._forest.estimators_, self._forest.estimators_features_, strict=True)
        return np.asarray(np.mean([tree.predict(counts[:, features]) for tree, features in pairs], axis=0))

    def _terms(self, text: str) -> list[str]:
        length = len(text) or 1
        return [
            *clean(text).split(),
            f"CAPITALS {5 * sum(map(str.isupper, text)) // length}",
            f"MENTIONS {min(len(re.findall('<@|@everyone|@here', text)), 3)}",
            f"PUNCTUATION {min(20 * sum(map(text.count, '!?.,:;$*')) // length, 5)}",
            f"LINK {int(5 * self._link_score(text))}",
        ]
