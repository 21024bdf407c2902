"""Charts, each as the address of an SVG picture that is held in the address itself."""

import base64
import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Literal

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve

from mannerly.workbench.measures import Trial
from mannerly.workbench.rows import Array

matplotlib.rcParams.update(
    {
        "svg.fonttype": "none",
        "text.parse_math": False,  # A word may hold dollar signs.
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
)
_POINTS = 300
_BINS, _FEWEST_IN_BIN = 10, 5


def bars(values: Sequence[tuple[str, float]], unit: str) -> str:
    names, lengths = zip(*values, strict=True)
    axes = _axes(3.5, 0.8 + 0.2 * len(names))
    axes.barh(range(len(names)), lengths)
    axes.set_yticks(range(len(names)), [name[:24] for name in names])
    axes.set(xlabel=unit, ylim=(len(names) - 0.4, -0.6))
    axes.locator_params(axis="x", nbins=4)
    return _address(axes)


def histograms(lengths: Mapping[str, Array]) -> str:
    axes, longest = _axes(7, 2.8), max(each.max() for each in lengths.values())
    edges = np.geomspace(1, longest + 1, 30)
    for name, each in lengths.items():
        # A length is shared among the bars that it spans. Whole lengths in uneven bars would look like a comb.
        shorter = np.bincount(each + 1).cumsum() * 100 / len(each)
        heights = np.diff(np.interp(edges, np.arange(len(shorter)), shorter))
        axes.stairs(heights, edges, fill=True, alpha=0.55, label=name)
    axes.set(xscale="log", xlabel="words", ylabel="% of rows")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.legend(frameon=False)
    return _address(axes)


def roc(trials: Mapping[str, Trial]) -> str:
    return _lines({name: trial.roc for name, trial in trials.items()}, "ROC", "false alarms", "recall", "lower right")


def precision_recall(trials: Mapping[str, Trial]) -> str:
    curves = {}
    for name, trial in trials.items():
        precisions, recalls, _ = precision_recall_curve(trial.truth, trial.scores, sample_weight=trial.weights)
        curves[name] = recalls, precisions
    return _lines(curves, "Precision and recall", "recall", "precision")


def calibration(trials: Mapping[str, Trial]) -> str:
    curves = {}
    for name, trial in trials.items():
        bins = np.minimum(trial.scores * _BINS, _BINS - 1).astype(int)
        total, said, true = (np.bincount(bins, trial.weights * value) for value in (1, trial.scores, trial.truth))
        full = np.bincount(bins) >= _FEWEST_IN_BIN
        curves[name] = said[full] / total[full], true[full] / total[full]
    return _lines(curves, "Calibration", "score", "share that has the label", ideal=True)


def _lines(
    curves: Mapping[str, tuple[Array, Array]],
    title: str,
    x: str,
    y: str,
    corner: Literal["best", "lower right"] = "best",
    *,
    ideal: bool = False,
) -> str:
    axes = _axes(3.5, 3.2)
    if ideal:
        axes.plot([0, 1], [0, 1], ":", color="grey")
    lines = []
    for across, up in curves.values():
        travelled = np.cumsum(np.abs(np.diff(across, prepend=across[:1])) + np.abs(np.diff(up, prepend=up[:1])))
        kept = np.unique((travelled * _POINTS).round(), return_index=True)[1]
        lines += axes.plot(across[kept], up[kept], marker="." if ideal else "")
    axes.set(title=title, xlabel=x, ylabel=y, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.legend(lines, [name[-30:] for name in curves], frameon=False, loc=corner)
    return _address(axes)


def _axes(width: float, height: float) -> Axes:
    return Figure((width, height), layout="constrained").subplots()


def _address(axes: Axes) -> str:
    file, figure = io.BytesIO(), axes.get_figure(root=True)
    assert figure
    with warnings.catch_warnings(action="ignore"):  # The browser draws the letters that matplotlib's font lacks.
        figure.savefig(file, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"]))
    return f"data:image/svg+xml;base64,{base64.b64encode(file.getvalue()).decode()}"
