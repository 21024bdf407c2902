"""Turns a model's logits into probabilities, and suggests where to act on them."""

from dataclasses import asdict
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from mannerly.policy.policy import Threshold
from mannerly.workbench.measures import trials
from mannerly.workbench.rows import Array, Rows

# How much recall counts beside precision, and the share of harmless rows that a label may flag.
_PRESETS = {"lenient": (0.25, 0.01), "balanced": (0.5, 0.05), "strict": (1.0, 0.1)}
_SURE, _SURE_ALARMS, _SURE_ROWS = 0.99, 0.002, 100
_UNPROVEN = 0.9
"""Where no threshold was right more often than wrong."""


def calibration(rows: Rows, logits: Array) -> Array:
    """A slope and a bias for each label. They also undo the shift that balancing brings."""
    fitted = np.array([[1.0, 0.0]] * len(rows.labels))
    for place, trial in enumerate(trials(rows, logits)):
        if trial.auc > 0.5:
            spread = trial.scores.std()
            model = LogisticRegression(C=10).fit(trial.scores[:, None] / spread, trial.truth, trial.weights)
            if model.coef_[0, 0] > 0:
                fitted[place] = model.coef_[0, 0] / spread, model.intercept_[0]
    return fitted.T


def suggested(truth: Array, harmful: Array, scores: Array, weights: Array) -> dict[str, Threshold]:
    """One label's thresholds for each preset. Removal is suggested only where many rows show it to be safe."""
    order = np.flatnonzero(~np.isnan(truth))
    order = order[np.argsort(-scores[order])]
    ends = np.flatnonzero(np.diff(scores[order], append=-1))  # The last row of each run of equal scores.
    tallies = truth == 1, truth >= 0, harmful == 0
    hits, flagged, alarms = (np.cumsum((weights * counted)[order])[ends] for counted in tallies)
    if not hits.any():
        return dict.fromkeys(_PRESETS, Threshold(_UNPROVEN))
    # Halfway to the next score down, so that the last row to pass does not sit on the edge.
    cuts = np.maximum((scores[order][ends] + np.append(scores[order][ends][1:], 0)) / 2, 1e-6).round(6)
    rightly, alarm_rate = 1 - alarms / flagged, alarms / (alarms[-1] or 1)
    # Counting one alarm more means that a few harmless rows prove nothing.
    safe = cuts[(rightly >= _SURE) & (alarms + 1 <= _SURE_ALARMS * alarms[-1]) & (ends + 1 >= _SURE_ROWS)]
    presets = {}
    for name, (beta, most_alarms) in _PRESETS.items():
        merit = hits / (flagged + beta**2 * hits[-1]) * (alarm_rate <= most_alarms) * (rightly > 0.5)
        review = float(cuts[merit.argmax()]) if merit.any() else _UNPROVEN
        presets[name] = Threshold(review, max(float(safe.min()), review, 0.9) if len(safe) else None)
    return presets


def suggested_presets(rows: Rows, scores: Array) -> dict[str, dict[str, Any]]:
    """As a manifest holds them."""
    by_label = {
        label: {} if label in rows.harmless else suggested(truth, rows.harmful, column, rows.weights)
        for label, truth, column in zip(rows.labels, rows.targets.T, scores.T, strict=True)
    }
    return {
        name: {label: asdict(levels.get(name, Threshold())) for label, levels in by_label.items()} for name in _PRESETS
    }
