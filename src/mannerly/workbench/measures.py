"""How well scores match labels. Rows whose label is unknown are left out."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

from mannerly.workbench.rows import Array, Rows

FALSE_ALARMS = (0.001, 0.01, 0.05)


@dataclass(frozen=True)
class Trial:
    """One model's scores for one label."""

    truth: Array
    scores: Array
    weights: Array

    @classmethod
    def of(cls, truth: Array, scores: Array, weights: Array) -> "Trial":
        known = ~np.isnan(truth)
        return cls(truth[known] == 1, scores[known], weights[known])

    @property
    def has_both(self) -> bool:
        return bool(self.truth.any() and not self.truth.all())

    @cached_property
    def auc(self) -> float:
        return float(roc_auc_score(self.truth, self.scores, sample_weight=self.weights)) if self.has_both else np.nan

    @property
    def average_precision(self) -> float:
        return float(average_precision_score(self.truth, self.scores, sample_weight=self.weights))

    @cached_property
    def roc(self) -> tuple[Array, Array]:
        """False-alarm rates and recalls."""
        alarms, recalls, _ = roc_curve(self.truth, self.scores, sample_weight=self.weights, drop_intermediate=False)
        return alarms, recalls

    def recall_at(self, false_alarms: float) -> float:
        alarms, recalls = self.roc
        return float(recalls[alarms <= false_alarms].max())


def label_figures(trial: Trial, said: Array) -> dict[str, Any]:
    """`said` is the model's answer for each row. In `confusion`, rows are the truth, and "no" comes before "yes"."""
    confusion = np.bincount(2 * trial.truth + said, trial.weights, 4).reshape(2, 2)
    (cleared, alarms), (misses, hits) = (confusion / confusion.sum()).tolist()
    return {
        "auc": trial.auc,
        "average_precision": trial.average_precision,
        "accuracy": cleared + hits,
        "always_no": cleared + alarms,
        "always_yes": misses + hits,
        "false_alarms": alarms / (cleared + alarms),
        "misses": misses / (misses + hits),
        "recall_at_false_alarms": {str(rate): trial.recall_at(rate) for rate in FALSE_ALARMS},
        "confusion": confusion.tolist(),
    }


def confusion_of_classes(rows: Rows, scores: Mapping[str, Array]) -> Array:
    """Rows are the true class, and columns the one with the highest score."""
    count, said = len(rows.labels), np.argmax([scores[label] for label in rows.labels], axis=0)
    return np.bincount(count * rows.targets.argmax(axis=1) + said, rows.weights, count**2).reshape(count, count)


def trials(rows: Rows, scores: Array) -> list[Trial]:
    return [Trial.of(truth, column, rows.weights) for truth, column in zip(rows.targets.T, scores.T, strict=True)]


def mean_auc(rows: Rows, scores: Array) -> float:
    """Over the labels that have rows of both kinds."""
    return float(np.mean([trial.auc for trial in trials(rows, scores) if trial.has_both] or [0.5]))
