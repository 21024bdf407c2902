"""Finds the labels in a table's columns."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mannerly.batch.table import is_blank, text_candidates
from mannerly.errors import FileError
from mannerly.labels import JIGSAW
from mannerly.workbench.rows import Array

Columns = Mapping[str, Sequence[Any]]

EXPORT = {"harmful", "abuse", "threat", "identity_hate", "insult", "scam"}
MOST_CLASSES = 50
_DAVIDSON = {"hate_speech", "offensive_language", "neither", "class"}
_DAVIDSON_CLASSES = {"0": "hate", "1": "offensive", "2": "neither"}
_LABEL_NAMES = {"label", "labels", "class", "category", "target", "tags"}
_NOT_LABELS = {"id", "index", "split", "weight", "sample_weight"}
_UNKNOWN = {"", "nan", "null", "na", "n/a", "#n/a"}
# Kaggle's Jigsaw files mark the rows that were not scored with -1.
_ANSWERS = dict.fromkeys(["1", "true", "yes", "y"], 1.0) | dict.fromkeys(["0", "false", "no", "n"], 0.0)
_ANSWERS |= dict.fromkeys(["", "-1"], np.nan)
_HARMLESS = re.compile(
    r"neither|normal|none|neutral|clean|ok|okay|fine|harmless|safe|benign|ham|civil|acceptable|allow(ed)?"
    r"|not|no_\w+|(not|non)_\w+|(no|not|non)(toxic|hate\w*|offensive|abus\w+|spam)"
)
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*|,0+)?|0?\.\d+|0,\d+)(e[+-]?\d+)?")
_SHARE = re.compile(r"0\.\d+|[1-9](\.\d+)?e-\d+")
# These already mean something in a verdict, or in its columns.
_TAKEN = {"scam", "deny_word", "other", "action", "findings", "notes", "error", "rewrite"}
_NAMING = ("L", "N", "M", "So")
"""Unicode categories. Without marks and symbols, two Hindi words or two emoji would become one label."""


def label_name(name: str) -> str:
    kept = (char if unicodedata.category(char).startswith(_NAMING) else " " for char in _folded(name))
    plain = "_".join("".join(kept).split())[:32] or "label"
    return f"own_{plain}" if plain in _TAKEN else plain


def is_harmless(label: str) -> bool:
    return bool(_HARMLESS.fullmatch(label))


def chosen_columns(columns: Columns, wanted: Sequence[str]) -> list[str]:
    listed = ", ".join(repr(name[:40]) for name in list(columns)[:50]) or "none but the text"
    for name in wanted:
        if len(text_candidates(columns, name)) != 1:
            raise FileError(f"There is no label column {name!r}. The file's other columns are: {listed}.")
    if wanted:
        return [text_candidates(columns, name)[0] for name in wanted]
    by_name = {name.strip().casefold().replace(" ", "_"): name for name in columns}
    for known, labels in (EXPORT, ["harmful"]), (_DAVIDSON, ["class"]), (set(JIGSAW), JIGSAW):
        if known <= by_name.keys():
            return [by_name[label] for label in labels]
    named = [column for name, column in by_name.items() if name in _LABEL_NAMES]
    if len(named) == 1:
        return named
    binary = [column for name, column in by_name.items() if name not in _NOT_LABELS and _is_binary(columns[column])]
    if named or not binary:
        raise FileError(f"It is unclear which columns hold the labels. Pass --labels with some of: {listed}.")
    return binary


def column_targets(columns: Columns, column: str, harmless: Sequence[str]) -> tuple[dict[str, Array], set[str]]:
    """The labels that one column holds, and its classes, if it names classes."""
    cells = [*map(_cell, columns[column])]
    values = set(cells)
    if column.casefold() == "class" and {*map(label_name, columns)} >= _DAVIDSON:
        cells = [_DAVIDSON_CLASSES.get(cell, cell) for cell in cells]
    elif _is_binary(cells, shares=True) and not (values - {"0"}) & {*map(_cell, harmless)}:
        answers = {value: _answer(value, column) for value in values}
        return {label_name(column): np.array([answers[cell] for cell in cells])}, set()
    parts = {cell: {class_name(column, part) for part in re.split("[,;|]", cell) if part} for cell in set(cells)}
    classes = set().union(*parts.values())
    if len(classes) > MOST_CLASSES:
        raise FileError(
            f"The column {column!r} has {len(classes):,} different values, and labels may have {MOST_CLASSES}. "
            "Pass --labels with another column."
        )
    targets = {name: np.array([name in parts[cell] if cell else np.nan for cell in cells], float) for name in classes}
    return dict(sorted(targets.items())), classes


def class_name(column: str, value: str) -> str:
    """A number alone would say nothing in a verdict."""
    return label_name(f"{column} {value.replace('-', 'minus ')}" if re.fullmatch(r"\s*-?\d+\s*", value) else value)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(map(_cell, value)) or "|"  # An empty list is known to hold no label.
    text = "" if is_blank(value) else _folded(str(value)).strip()
    if text not in _ANSWERS and _NUMBER.fullmatch(text):
        return f"{float(text.replace(',', '.')):.12g}"
    return "" if text in _UNKNOWN else text


def _is_binary(values: Sequence[Any], *, shares: bool = False) -> bool:
    """A few stray words do not make it anything else: they are reported as errors."""
    cells = [cell for cell in map(_cell, values) if cell]
    others = [cell for cell in cells if cell not in _ANSWERS and not (shares and _SHARE.fullmatch(cell))]
    return len(others) < 0.2 * len(cells) and not any(cell[0].isdigit() for cell in others)


def _answer(cell: str, column: str) -> float:
    if cell in _ANSWERS:
        return _ANSWERS[cell]
    if _SHARE.fullmatch(cell):  # The share of raters who said yes.
        return float(float(cell) >= 0.5)
    raise FileError(f"The column {column!r} holds {cell[:40]!r}. Use 1, 0, or an empty cell for unknown.")
