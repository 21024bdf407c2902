"""Fits the models over words and pairs of words."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from mannerly.errors import FileError
from mannerly.models.own import Files
from mannerly.models.terms import counted_terms, tf_idf
from mannerly.workbench.lesson import Knobs, Lesson
from mannerly.workbench.rows import Array

Voters = list[tuple[Array, float]]
"""The weights and the bias of each."""


def term_matrix(texts: Sequence[str], most: int) -> tuple[csr_matrix, Array, Array]:
    """TF-IDF values over the `most` commonest terms, then those terms and their IDF."""
    counts = [*map(counted_terms, texts)]
    terms, found_in = np.unique(np.concatenate([hashes for hashes, _ in counts]), return_counts=True)
    if not len(terms):
        raise FileError("The texts hold no words.")
    kept = np.sort(np.argsort(-found_in, kind="stable")[: min(most, (found_in > 1).sum() or most)])
    terms, idf = terms[kept], (1 + np.log(len(texts) / found_in[kept])).astype(np.float32)
    places, values = zip(*(tf_idf(each, terms, idf) for each in counts), strict=True)
    ends = np.cumsum([0, *map(len, places)])
    return csr_matrix((np.concatenate(values), np.concatenate(places), ends), (len(texts), len(terms))), terms, idf


def logistic(matrix: csr_matrix, truth: Array, weights: Array, knobs: Knobs, seed: int) -> Voters:
    model = LogisticRegression(C=knobs["freedom"], solver="liblinear", tol=1e-3, random_state=seed)
    model.fit(matrix, truth, weights)
    return [(model.coef_[0], model.intercept_[0])]


def bagged_bayes(matrix: csr_matrix, truth: Array, weights: Array, knobs: Knobs, seed: int) -> Voters:
    """Each voter sees about 70% of the rows. Calibration sets the prior afterwards."""
    bags = np.random.default_rng(seed).random((int(knobs["voters"]), len(truth))) < 0.7
    models = (
        MultinomialNB(alpha=knobs["smoothing"], fit_prior=False).fit(matrix, truth, weights * bag) for bag in bags
    )
    return [(model.feature_log_prob_[1] - model.feature_log_prob_[0], 0.0) for model in models]


@dataclass(frozen=True)
class Linear:
    fit_label: Callable[[csr_matrix, Array, Array, Knobs, int], Voters]
    choices: Mapping[str, Sequence[float]]

    def fit(self, lesson: Lesson, knobs: Knobs, work: Path) -> Files:
        drawn, times = np.unique(lesson.drawn(np.random.default_rng(lesson.seed)), return_counts=True)
        rows = lesson.rows[drawn]
        matrix, terms, idf = term_matrix(rows.texts, int(knobs["terms"]))
        by_label = [
            self.fit_label(matrix[weights > 0], truth[weights > 0], (weights * times)[weights > 0], knobs, lesson.seed)
            for truth, weights in zip(rows.targets.T, lesson.weights[drawn].T, strict=True)
        ]
        weights, biases = (
            np.array([[voter[part] for voter in voters] for voters in by_label], np.float32).T for part in (0, 1)
        )
        arrays = {"terms": terms, "idf": idf, "weights": weights, "biases": biases}
        return {f"{name}.npy": saved_array(array) for name, array in arrays.items()}


def saved_array(array: Array) -> bytes:
    np.save(file := io.BytesIO(), np.ascontiguousarray(array))
    return file.getvalue()
