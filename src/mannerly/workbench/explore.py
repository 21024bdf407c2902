"""`mannerly explore`: what is in a labelled file."""

from array import array
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

from mannerly.text.chunks import ByChunk
from mannerly.text.cleaning import STOP_WORDS, plain_words
from mannerly.workbench import charts
from mannerly.workbench.report import Mask, check_output, distinct, write_report
from mannerly.workbench.rows import Array, Rows
from mannerly.workbench.source import Source, read_labelled

_WORDS, _QUOTES = 15, 20
_FOLDS, _MOST_TAUGHT = 3, 40_000
_SURE = 0.9
_DULL = STOP_WORDS | {"you", "your", "she", "her", "him", "his", "they", "them", "their", "our", "not", "because"}
_DULL |= {"http", "https", "www", "amp"}  # Scraps of links and of HTML.


def explore_file(source: Source, output: Path, *, show_slurs: bool = False) -> dict[str, Any]:
    """Writes the report, and returns its main figures."""
    check_output(source.path, output)
    labelled, mask = read_labelled(source), Mask(show_slurs=show_slurs)
    rows = labelled.rows
    counts = {
        label: {"yes": int((truth == 1).sum()), "no": int((truth == 0).sum()), "unknown": int(np.isnan(truth).sum())}
        for label, truth in zip(rows.labels, rows.targets.T, strict=True)
    }
    lengths = np.array([len(text.split()) for text in rows.texts])
    kinds = {"all rows": lengths} if labelled.unsorted_classes else _by_harm(rows, lengths)
    vocabulary, uses = _words(rows.texts)
    duplicates, doubts = _duplicates(rows), _doubts(rows, uses)
    figures = {
        "rows": len(rows),
        "labels": counts,
        "median_words": float(np.median(lengths)),
        "repeated_rows": sum(copies - 1 for _, copies, _ in duplicates),
        "texts_with_conflicting_labels": sum(conflict for *_, conflict in duplicates),
        "likely_label_errors": len(doubts),
    }
    write_report(
        "explore.html",
        output,
        name=source.path.name,
        notes=labelled.notes,
        harmless=rows.harmless,
        count_chart=charts.bars([(label, count["yes"]) for label, count in counts.items()], "rows"),
        correlations=dict(zip(rows.labels, correlations(rows.targets).tolist(), strict=True)),
        lengths={name: np.percentile(each, [0, 50, 95, 100]).tolist() for name, each in kinds.items()},
        length_chart=charts.histograms(kinds),
        word_charts={
            name: charts.bars([(mask(word), count) for word, count in words], "rows with the word")
            for name, words in _commonest_words(rows, vocabulary, uses).items()
            if words
        },
        duplicates=[(mask(rows.texts[row]), *rest) for row, *rest in duplicates[:_QUOTES]],
        doubts=[(mask(rows.texts[row]), *rest) for row, *rest in doubts[:_QUOTES]],
        **figures,
    )
    return figures


def correlations(targets: Array) -> Array:
    """Pearson's, over the rows where both labels are known."""
    known, values = (~np.isnan(targets)).astype(float), np.nan_to_num(targets)
    with np.errstate(invalid="ignore", divide="ignore"):
        means, both = values.T @ known / (known.T @ known), values.T @ values / (known.T @ known)
        return np.asarray((both - means * means.T) / np.sqrt(means * (1 - means) * means.T * (1 - means.T)))


def _words(texts: list[str]) -> tuple[list[str], csr_matrix]:
    """Every word, and which of them each text uses."""
    places: dict[str, int] = {}
    places_in = ByChunk(lambda chunk: [places.setdefault(word, len(places)) for word in plain_words(chunk)])
    used, ends = array("i"), [0]
    for text in texts:
        used.extend(set(places_in(text)))
        ends.append(len(used))
    return list(places), csr_matrix((np.ones(len(used), np.float32), used, ends), (len(texts), len(places)))


def _commonest_words(rows: Rows, vocabulary: list[str], uses: csr_matrix) -> dict[str, list[tuple[str, int]]]:
    telling = np.array([len(word) > 2 and word not in _DULL for word in vocabulary])
    chosen = {"all rows": np.ones(len(rows), bool), **dict(zip(rows.labels, rows.targets.T == 1, strict=True))}
    counts = {name: among @ uses * telling for name, among in chosen.items()}
    return {
        name: [(vocabulary[word], each[word]) for word in np.argsort(-each, kind="stable")[:_WORDS] if each[word]]
        for name, each in counts.items()
    }


def _by_harm(rows: Rows, values: Array) -> dict[str, Array]:
    sides = {"harmless": rows.harmful == 0, "harmful": rows.harmful == 1}
    return {name: values[among] for name, among in sides.items() if among.any()} or {"all rows": values}


def _duplicates(rows: Rows) -> list[tuple[int, int, bool]]:
    """A row of each repeated text, its copies, and whether their labels conflict. Conflicts come first."""
    _, firsts, text_of_row, copies = np.unique(rows.keys, True, True, True)
    conflict = np.zeros(len(firsts), bool)
    for truth in rows.targets.T:
        conflict |= (np.bincount(text_of_row, truth == 1) > 0) & (np.bincount(text_of_row, truth == 0) > 0)
    repeated = [(int(firsts[text]), int(copies[text]), bool(conflict[text])) for text in np.flatnonzero(copies > 1)]
    return sorted(repeated, key=lambda found: (not found[2], -found[1], found[0]))


def _doubts(rows: Rows, uses: csr_matrix) -> list[tuple[int, str, bool, float]]:
    """Rows that a word model, trained on the other rows, is sure are wrong: the label, its value, and the score."""
    if not uses.nnz:
        return []
    matrix, folds = TfidfTransformer().fit_transform(uses), rows.folds(_FOLDS, 0)
    scores = np.full(rows.targets.shape, np.nan)
    for fold in range(_FOLDS):
        others = np.random.default_rng(0).permutation(np.flatnonzero(folds != fold))[:_MOST_TAUGHT]
        asked = matrix[folds == fold]
        for place, truth in enumerate(rows.targets.T):
            known = others[~np.isnan(truth[others])]
            if len(np.unique(truth[known])) == 2:
                model = LogisticRegression(C=16, solver="liblinear", tol=0.01).fit(matrix[known], truth[known])
                scores[folds == fold, place] = model.predict_proba(asked)[:, 1]
    gaps = np.nan_to_num(np.abs(scores - rows.targets))
    # Most rows lack a rare label, so doubting one that has it takes far more than a low score.
    shares = np.nansum(rows.targets, axis=0) / len(rows)
    usual = np.where(rows.targets == 1, shares, 1 - shares)
    gaps[1 - gaps > (1 - _SURE) * np.minimum(2 * usual, 1)] = 0
    worst, sizes = gaps.argmax(axis=1), gaps.max(axis=1)
    doubted = distinct(np.argsort(-sizes)[: np.count_nonzero(sizes)].tolist(), rows.texts, len(rows))
    return [
        (row, rows.labels[worst[row]], bool(rows.targets[row, worst[row]]), float(scores[row, worst[row]]))
        for row in doubted
    ]
