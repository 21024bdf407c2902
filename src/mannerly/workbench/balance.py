"""Ways to make a rare label count. `ratio` is the wanted number of rare rows for each common one."""

import logging
from collections.abc import Sequence

import numpy as np
from sklearn.cluster import MiniBatchKMeans

from mannerly.workbench.augment import VARIATIONS, Variations
from mannerly.workbench.linear import term_matrix
from mannerly.workbench.rows import Array, Rows

logger = logging.getLogger(__name__)

METHODS = ("none", "weights", "oversample", "undersample", "cluster-oversample", "cluster-undersample", *VARIATIONS)
_MOST_VARIATIONS = 4
_CLUSTERS = 20


def balanced(
    rows: Rows, methods: Sequence[str], ratio: float, variations: Variations, seed: int
) -> tuple[Rows, Array, Array]:
    """The rows with their variations, a weight for each row and label, and how often to draw each row."""
    rows = _varied(rows, [method for method in methods if method in VARIATIONS], ratio, variations)
    repeats = np.ones(len(rows))
    for method in (method for method in methods if method.endswith("sample")):
        shortfall = _shortfall(rows, repeats, ratio).max(axis=1)
        if method.endswith("oversample"):
            chosen, factor = shortfall > 1, shortfall[shortfall > 1]
        else:
            chosen = ~_is_rare(rows, repeats).any(axis=1)
            factor = np.minimum(repeats[~chosen].sum() / ratio / np.full(chosen.sum(), repeats[chosen].sum()), 1)
        if method.startswith("cluster") and (factor != 1).any():
            factor = factor * _evening(rows[chosen].texts, seed)
        repeats[chosen] *= np.maximum(factor, 1) if method.endswith("oversample") else np.minimum(factor, 1)
    weights = _shortfall(rows, repeats, ratio) if "weights" in methods else np.ones(rows.targets.shape)
    return rows, weights * ~np.isnan(rows.targets), repeats


def _is_rare(rows: Rows, repeats: Array) -> Array:
    """Whether each row is on the smaller side of each label."""
    return np.asarray(rows.targets == (repeats @ (rows.targets == 1) <= repeats @ (rows.targets == 0)))


def _shortfall(rows: Rows, repeats: Array, ratio: float) -> Array:
    """How many times each row would have to count for each label to reach the ratio."""
    smaller, larger = np.sort([repeats @ (rows.targets == side) for side in (0, 1)], axis=0)
    return np.where(_is_rare(rows, repeats), np.maximum(ratio * larger / np.maximum(smaller, 1), 1), 1)


def _evening(texts: list[str], seed: int) -> Array:
    """Factors, 1 on average, that favour the rows of small clusters."""
    matrix = term_matrix(texts, 3_000)[0]
    clusters = MiniBatchKMeans(min(_CLUSTERS, len(texts) // 10 + 1), random_state=seed).fit_predict(matrix)
    factors = np.bincount(clusters)[clusters] ** -0.5
    return np.asarray(factors / factors.mean())


def _varied(rows: Rows, methods: list[str], ratio: float, variations: Variations) -> Rows:
    if not methods:
        return rows
    wanted = np.minimum(np.ceil(_shortfall(rows, np.ones(len(rows)), ratio).max(axis=1)) - 1, _MOST_VARIATIONS)
    sources = np.repeat(np.arange(len(rows)), wanted.astype(int))
    logger.info("Varying %s rare rows, %s times in all.", f"{np.count_nonzero(wanted):,}", f"{len(sources):,}")
    made = {}
    for number, row in enumerate(sources):
        text = getattr(variations, methods[number % len(methods)])(rows.texts[row])
        if text != rows.texts[row]:
            made[text] = row
    logger.info("Added %s variations.", f"{len(made):,}")
    return rows.plus(list(made), rows.targets[list(made.values())])
