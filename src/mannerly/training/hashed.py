"""Fits a linear model over hashed features."""

import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from mannerly.models.hashed import Features, HashedModel


def fit_hashed(
    rows: Sequence[Features], targets: ArrayLike, weights: ArrayLike, *, buckets: int, freedom: float
) -> HashedModel:
    """`freedom` is the inverse of the penalty on large weights."""
    values = np.fromiter((value for row in rows for value in row.values()), np.float32)
    columns = np.fromiter((column % buckets for row in rows for column in row), np.int32)
    matrix = csr_matrix((values, columns, np.cumsum([0, *map(len, rows)], dtype=np.int32)), shape=(len(rows), buckets))
    model = LogisticRegression(C=freedom, solver="liblinear", dual=True, max_iter=300, tol=0.01, random_state=0)
    model.fit(matrix, targets, weights)
    scale = float(np.abs(model.coef_).max() / 127)
    return HashedModel(np.round(model.coef_[0] / scale).astype(np.int8), scale, float(model.intercept_[0]))


def saved_weights(model: HashedModel) -> bytes:
    np.save(file := io.BytesIO(), model.weights)
    return file.getvalue()
