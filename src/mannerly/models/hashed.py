"""A linear model over hashed features."""

import io
from collections.abc import Iterable, Sequence
from itertools import repeat
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from mannerly.models.folder import ModelFolder

Features = dict[int, float]


def hashed(groups: Iterable[tuple[Sequence[str], float]]) -> Features:
    """Each group of features, scaled to the length given with it."""
    features: Features = {}
    for group, length in groups:
        if group:
            features.update(zip(map(crc32, map(str.encode, group)), repeat(length / len(group) ** 0.5)))
    return features


class HashedModel:
    def __init__(self, weights: NDArray[np.int8], scale: float, bias: float) -> None:
        self.weights, self.scale, self.bias = weights, scale, bias

    @classmethod
    def load(cls, folder: ModelFolder, name: str) -> "HashedModel":
        return cls(np.load(io.BytesIO(folder.read(f"{name}.npy"))), **folder[name])

    def logit(self, features: Features) -> float:
        keys, values = np.fromiter(features, np.int64), np.fromiter(features.values(), np.float64)
        return float(self.weights[keys % len(self.weights)] @ values) * self.scale + self.bias
