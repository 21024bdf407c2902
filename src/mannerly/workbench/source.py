"""Reads a labelled file."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mannerly.batch.inputs import text_of
from mannerly.batch.readers import format_of, open_table
from mannerly.batch.table import is_blank
from mannerly.errors import FileError
from mannerly.workbench.columns import (
    EXPORT,
    Columns,
    chosen_columns,
    class_name,
    column_targets,
    is_harmless,
    label_name,
)
from mannerly.workbench.rows import Array, Rows

logger = logging.getLogger(__name__)

_SPLITS = {"test": "test", "testing": "test"} | dict.fromkeys(["dev", "val", "valid", "validation"], "dev")
_DECIMAL_COMMA = re.compile(r",(?!\d{3}$)")  # "1,500" could be either.


@dataclass(frozen=True)
class Source:
    path: Path
    column: str | None = None
    labels: Sequence[str] = ()
    """The columns that hold them."""
    harmless: Sequence[str] = ()
    merge: str | None = None
    """The name of one label that stands for all the harmful ones."""
    encoding: str = "utf-8-sig"
    sheet: str | None = None


@dataclass(frozen=True)
class Labelled:
    rows: Rows
    notes: list[str]
    """What was left out or assumed."""
    unsorted_classes: set[str]
    """The classes, if every row has one and none is known to be harmless."""
    is_export: bool

    def require_harmless(self) -> None:
        if self.unsorted_classes:
            classes = ", ".join(sorted(self.unsorted_classes))
            raise FileError(f"It is unclear which class must never be flagged. Pass --harmless with one of: {classes}.")


def read_labelled(source: Source) -> Labelled:
    texts, columns, notes = _read(source)
    targets, harmless, unsorted = _targets(columns, source)
    splits = [_SPLITS.get(str(cell).strip().lower(), "train") for cell in _named(columns, "split") or [""] * len(texts)]
    rows = Rows(
        texts,
        np.column_stack([*targets.values()]),
        list(targets),
        frozenset(harmless),
        _weights(_named(columns, "weight", "sample_weight"), len(texts)),
        np.array(splits, "U5"),
    )
    if source.merge:
        rows = replace(rows, targets=rows.harmful[:, None], labels=[label_name(source.merge)], harmless=frozenset())
    known = (rows.targets >= 0).sum(axis=1) > 0
    if not known.any():
        raise FileError("No row has a label.")
    if not known.all():
        notes.append(f"{(~known).sum():,} rows have no label, and are left out.")
    shown = (f"{label} (harmless)" if label in rows.harmless else label for label in rows.labels)
    logger.info("\n".join([f"Read {known.sum():,} rows. Labels: {', '.join(shown)}.", *notes]))
    labelled = Labelled(rows[known], notes, unsorted, columns.keys() >= EXPORT)
    if source.merge:
        labelled.require_harmless()
    return labelled


def _targets(columns: Columns, source: Source) -> tuple[dict[str, Array], set[str], set[str]]:
    """The values of each label, the harmless labels, and the classes among which none is known to be harmless."""
    targets: dict[str, Array] = {}
    harmless: set[str] = set()
    unsorted: set[str] = set()
    unused = set(source.harmless) - {"0"}  # A column of 1 and 0 needs no telling.
    for column in (chosen := chosen_columns(columns, source.labels)):
        found, classes = column_targets(columns, column, source.harmless)
        named = {name: label for name in source.harmless if (label := class_name(column, name)) in found}
        calm = set(named.values()) or set(filter(is_harmless, found))
        unused -= named.keys()
        if len(classes) > 1 and not calm and not (np.sum([*found.values()], axis=0) == 0).any():
            unsorted |= classes
        if len(classes) == 2 and len(calm) == 1:  # One says all that the other does.
            del found[calm.pop()]
        if twice := found.keys() & targets.keys():
            raise FileError(f"Two columns give the label {min(twice)!r}. Pass --labels with only one of them.")
        targets |= found
        harmless |= calm
    if unused:
        raise FileError(f"--harmless names {min(unused)!r}, and the labels are: {', '.join(targets)}.")
    if not targets:
        raise FileError(f"The column {chosen[0]!r} is empty.")
    if harmless == targets.keys():  # Such as one column named `ok`.
        targets, harmless = {"harmful": 1 - np.max([*targets.values()], axis=0)}, set()
    return targets, harmless, unsorted


def _read(source: Source) -> tuple[list[str], Columns, list[str]]:
    texts, records, faults = [], [], []
    with open_table(source.path, format_of(source.path), source.column, source.encoding, source.sheet) as table:
        for number, row in enumerate(table.rows, 1):
            text, error = text_of(row, table.text_column)
            if error or is_blank(text):
                faults.append(f"row {number}: {error or 'the text is empty'}")
            else:
                texts.append(text)
                records.append(row.fields)
    notes = [f"{len(faults):,} rows cannot be used, and are left out. The first is {faults[0]}."] if faults else []
    if not texts:
        raise FileError(" ".join([f"{source.path} has no rows with text.", *notes]))
    names = dict.fromkeys(name for record in records for name in record if name != table.text_column)
    return texts, {name: [record.get(name) for record in records] for name in names}, notes


def _named(columns: Columns, *names: str) -> Sequence[Any]:
    return next((cells for name, cells in columns.items() if name.strip().lower() in names), ())


def _weights(cells: Sequence[Any], count: int) -> Array:
    try:
        weights = np.array([_DECIMAL_COMMA.sub(".", str(cell)) for cell in cells] or ["1"] * count, float)
    except ValueError as error:
        raise FileError(f"The weight column must hold numbers: {error}. Rename it if it is no weight.") from error
    if not (np.isfinite(weights) & (weights > 0)).all():
        raise FileError("The weight column must hold numbers above 0. Rename it if it is no weight.")
    return weights
