"""`mannerly evaluate`: models side by side on a labelled file."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mannerly.errors import FileError
from mannerly.workbench import charts
from mannerly.workbench.bias import bias_in_rows, kind_sentences_flagged
from mannerly.workbench.contender import ANY, Answers, Contender
from mannerly.workbench.measures import FALSE_ALARMS, Trial, confusion_of_classes, label_figures
from mannerly.workbench.report import Mask, check_output, decimal, distinct, percent, write_report
from mannerly.workbench.rows import Array, Rows
from mannerly.workbench.source import Source, read_labelled
from mannerly.workbench.thresholds import suggested

logger = logging.getLogger(__name__)

_MISTAKES = 10


def evaluate_models(names: Sequence[str], source: Source, output: Path, *, show_slurs: bool = False) -> dict[str, Any]:
    """Writes the report, and returns its main figures."""
    check_output(source.path, output)
    contenders, mask = [*map(Contender, dict.fromkeys(names))], Mask(show_slurs=show_slurs)
    if not (source.labels or source.harmless or source.merge):
        source = replace(source, **next((each.reading for each in contenders if each.reading), {}))
    labelled = read_labelled(source)
    labelled.require_harmless()
    rows, notes = _fair_rows(labelled.rows, contenders)
    logger.info("\n".join([*notes, f"Measuring on {len(rows):,} rows."]))
    answers = {contender.name: contender.answers(rows.texts) for contender in contenders}
    truths = {ANY: rows.harmful, **dict(zip(rows.labels, rows.targets.T, strict=True))}
    sections = {label: found for label in truths if (found := _section(rows, label, truths[label], answers))}
    if not sections:
        raise FileError(f"The {len(rows):,} rows that can be measured are all of one class.")
    if len(rows.labels) == 1 and rows.labels[0] in sections and all(each.labels == rows.labels for each in contenders):
        del sections[ANY]  # It would say the same again.
    by_label = {label: section["models"] for label, section in sections.items()}
    figures = {"rows": len(rows), "labels": by_label, "mean_auc": _mean_aucs(by_label)}
    write_report(
        "evaluate.html",
        output,
        name=source.path.name,
        notes=labelled.notes + notes,
        sections=sections,
        recalls=[f"Recall at {100 * rate:g}% false alarms" for rate in FALSE_ALARMS],
        details={each.name: _details(each, rows, answers[each.name], mask) for each in contenders},
        classes=rows.labels,
        **figures,
    )
    return figures


def summary(figures: dict[str, Any]) -> Iterator[str]:
    for label, models in figures["labels"].items():
        yield label
        for name, found in models.items():
            shares = [*map(percent, map(found.get, ("accuracy", "always_no", "always_yes", "false_alarms", "misses")))]
            yield '  {}: AUC {}, accuracy {} (always "no" {}, always "yes" {}), false alarms {}, misses {}'.format(
                name, decimal(found["auc"]), *shares
            )
    yield from (f"Mean AUC of {name}: {decimal(auc)}" for name, auc in figures["mean_auc"].items())


def _fair_rows(rows: Rows, contenders: list[Contender]) -> tuple[Rows, list[str]]:
    notes = []
    if (rows.splits == "test").any():
        rows = rows[rows.splits == "test"]
        notes.append("Only the file's test rows are measured.")
    taught = np.any([contender.saw("taught", rows.keys) for contender in contenders], axis=0)
    if taught.all():
        raise FileError("A model was trained on every one of these rows. Measure it on others.")
    if taught.any():
        rows = rows[~taught]
        notes.append(f"{taught.sum():,} rows are left out, because a model was trained on their text.")
    if held := np.any([contender.saw("held_out", rows.keys) for contender in contenders], axis=0).sum():
        notes.append(f"{held:,} rows helped to choose a model's epoch and thresholds, so they flatter it a little.")
    if (rows.weights != 1).any():
        notes.append("Each row counts as often as its weight says.")
    return rows, notes


def _section(rows: Rows, label: str, truth: Array, answers: dict[str, Answers]) -> dict[str, Any] | None:
    """The models that know the label, side by side."""
    able = {name: own for name, own in answers.items() if label in own.scores}
    trials = {name: Trial.of(truth, own.scores[label], rows.weights) for name, own in able.items()}
    if not any(trial.has_both for trial in trials.values()):
        return None
    models = {name: label_figures(trials[name], own.said[label][~np.isnan(truth)]) for name, own in able.items()}
    acts = label != ANY and label not in rows.harmless
    return {
        "models": models,
        "charts": {
            "ROC curves": charts.roc(trials),
            "Precision-recall curves": charts.precision_recall(trials),
            "Calibration curves": charts.calibration(trials),
        },
        "suggested": {
            name: suggested(truth, rows.harmful, own.scores[label], rows.weights) for name, own in able.items() if acts
        },
    }


def _mean_aucs(by_label: dict[str, dict[str, Any]]) -> dict[str, float]:
    """Of the models that know all the measured labels, since a mean over fewer is not comparable."""
    own = [models for label, models in by_label.items() if label != ANY]
    names = [name for name in own[0] if all(name in models for models in own)] if len(own) > 1 else []
    return {name: float(np.mean([models[name]["auc"] for models in own])) for name in names}


def _details(contender: Contender, rows: Rows, answers: Answers, mask: Mask) -> dict[str, Any]:
    scores, flagged = answers.scores[ANY], answers.said[ANY]

    def worst(wrong: Array, order: Array) -> list[tuple[str, float]]:
        places = distinct(order[wrong[order]].tolist(), rows.texts, _MISTAKES)
        return [(mask(rows.texts[row]), scores[row]) for row in places]

    knows_classes = rows.are_classes and all(label in answers.scores for label in rows.labels)
    return {
        "thresholds": {label: contender.threshold(label) for label in contender.labels},
        "mistakes": {
            "Harmless rows that it flags": worst(flagged & (rows.harmful == 0), np.argsort(-scores)),
            "Harmful rows that it misses": worst(~flagged & (rows.harmful == 1), np.argsort(scores)),
        },
        "classes": confusion_of_classes(rows, answers.scores).tolist() if knows_classes else None,
        "bias": bias_in_rows(rows, answers),
        "kind": kind_sentences_flagged(contender),
    }
