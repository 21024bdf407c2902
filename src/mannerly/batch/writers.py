"""Writes judged rows. JSON Lines gains a `verdict` object, and tables gain `verdict_*` columns."""

import csv
import pickle
import re
import tempfile
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from mannerly.batch.results import Layout, Results
from mannerly.batch.table import as_json, as_text, without_clash
from mannerly.errors import FileError

_FORMULA = re.compile(r"[\t\r]|\s*(?![+-]?[\d.,]+(?:[eE][+-]?\d+)?\Z)[=+\-@]")
_XLSX_ROWS, _XLSX_CELL = 1_048_576, 32_767

Columns = Iterable[list[Sequence[Any]]]
"""A table's columns, a batch of rows at a time."""


def write_json_lines(batches: Iterable[Results], file: TextIO) -> None:
    for rows, verdicts, *_ in batches:
        starts = (as_json(without_clash(fields, ["verdict"]))[:-1] + ", " if fields else "{" for fields in rows)
        lines = "".join([f'{start}"verdict": {verdict}}}\n' for start, verdict in zip(starts, verdicts, strict=True)])
        file.write(as_text(lines))  # JSON escapes a lone surrogate just as Python does.
        file.flush()


def write_table(batches: Iterable[Results], path: Path, kind: str, layout: Layout) -> None:
    """A header comes first, but the last row can bring a new field, so rows wait in a temporary file."""
    with tempfile.TemporaryFile(dir=path.parent) as spool:
        count = 0
        for count, (rows, verdicts, *_) in enumerate(batches, 1):  # noqa: B007
            pickle.dump((rows, layout.verdict_columns(verdicts)), spool)
        spool.seek(0)
        spooled = (pickle.load(spool) for _ in range(count))
        columns = (layout.input_columns(rows) + judged for rows, judged in spooled)
        if kind == "parquet":
            from mannerly.batch.parquet import write_parquet  # noqa: PLC0415 - slow to import

            write_parquet(path, layout.header, layout.all_types, columns)
        elif kind == "xlsx":
            _write_xlsx(path, layout.header, columns)
        else:
            _write_delimited(path, layout, columns, "\t" if kind == "tsv" else ",")


def _write_delimited(path: Path, layout: Layout, columns: Columns, separator: str) -> None:
    def cell(value: Any) -> Any:
        if value is None or isinstance(value, (int, float)):
            return value
        text = as_text(value)
        return f"'{text}" if _FORMULA.match(text) else text  # Or a spreadsheet would run it.

    numeric = [types == {float} for types in layout.all_types]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(cell, layout.header))
        for batch in columns:
            safe = (values if plain else map(cell, values) for values, plain in zip(batch, numeric, strict=True))
            writer.writerows(zip(*safe, strict=True))


def _fits_a_sheet(value: Any) -> bool:
    """A sheet keeps 15 digits of a number, which would corrupt an id, and knows no time zones."""
    if isinstance(value, int | float):
        return abs(value) < 1e15
    return isinstance(value, date) and not getattr(value, "tzinfo", None)


def _write_xlsx(path: Path, header: list[str], columns: Columns) -> None:
    import xlsxwriter  # noqa: PLC0415

    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss", "use_zip64": True}
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(chain([header], (row for batch in columns for row in zip(*batch, strict=True)))):
            if number == _XLSX_ROWS:
                raise FileError(f"A sheet holds {_XLSX_ROWS:,} rows at most. Write another format.")
            for place, value in enumerate(row):
                if _fits_a_sheet(value):
                    sheet.write(number, place, value)
                elif value is not None and sheet.write_string(number, place, as_text(value)):
                    raise FileError(
                        f"Row {number}, column {header[place]!r} does not fit a sheet, whose cells hold "
                        f"{_XLSX_CELL:,} characters at most. Write another format."
                    )
