"""Writes judged rows. JSON Lines gains a `verdict` object, and tables gain `verdict_*` columns."""

import csv
import json
import pickle
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from mannerly.batch.table import Table
from mannerly.errors import FileError
from mannerly.verdict import Verdict

_FORMULA = re.compile(r"[\t\r]|\s*(?![+-]?[\d.,]+(?:[eE][+-]?\d+)?\Z)[=+\-@]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)
_XLSX_ROWS, _XLSX_CELL = 1_048_576, 32_767


class Result(NamedTuple):
    fields: dict[str, Any]
    verdict: Verdict | None
    error: str | None = None
    rewrite: str | None = None


Batches = Iterable[list[Result]]


def write_json_lines(batches: Batches, file: TextIO, with_rewrites: bool) -> None:
    for batch in batches:
        lines = []
        for fields, verdict, error, rewrite in batch:
            if "verdict" in fields:
                fields = dict(zip(_kept_names(list(fields), ["verdict"]), fields.values(), strict=True))
            judged = verdict.to_dict() if verdict else {"error": error}
            if verdict and with_rewrites:
                judged["rewrite"] = rewrite
            lines.append(_json({**fields, "verdict": judged}) + "\n")
        file.write(_SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", "".join(lines)))
        file.flush()


def _json(value: Any) -> str:
    try:
        return _ENCODER.encode(value)
    except ValueError:  # JSON has no NaN.
        return _ENCODER.encode(json.loads(json.dumps(value, default=str), parse_constant=lambda _: None))


def write_table(
    batches: Batches, path: Path, kind: str, table: Table, labels: Sequence[str], with_rewrites: bool
) -> None:
    """A header comes first, but JSON Lines can bring a new field on its last row, so rows wait in a temporary file."""
    types: dict[str, set[type]] = {name: set() for name in table.columns}
    added = [f"verdict_{name}" for name in ("action", *labels, "findings", "notes", "error")]
    added += ["verdict_rewrite"] * with_rewrites
    with tempfile.TemporaryFile(dir=path.parent) as spool:
        count = 0
        for count, batch in enumerate(batches, 1):  # noqa: B007
            for result in batch:
                for name, value in result.fields.items():
                    types.setdefault(name, set()).add(_type_of(value))
            pickle.dump([(result.fields, _verdict_cells(result, len(labels))[: len(added)]) for result in batch], spool)
        spool.seek(0)
        rows = ([[*map(fields.get, types), *cells] for fields, cells in pickle.load(spool)] for _ in range(count))
        header = _kept_names(list(types), added) + added
        writers: dict[str, Callable[..., None]] = {
            "csv": partial(_write_delimited, separator=","),
            "tsv": partial(_write_delimited, separator="\t"),
            "xlsx": _write_xlsx,
            "parquet": partial(_write_parquet, types=list(types.values()), known=table.schema, scores=len(labels)),
        }
        writers[kind](path, header, rows)


def _kept_names(names: list[str], reserved: list[str]) -> list[str]:
    """An input field that has a verdict's name is kept under another."""

    def free(name: str) -> str:
        return free(f"input_{name}") if name in reserved or name in names else name

    return [free(name) if name in reserved else name for name in names]


def _verdict_cells(result: Result, scores: int) -> list[Any]:
    verdict = result.verdict
    if verdict is None:
        return [None] * (scores + 3) + [result.error, None]
    findings = json.dumps(verdict.to_dict()["findings"]) if verdict.findings else "[]"
    notes = "; ".join(verdict.notes) or None
    return [verdict.action.value, *verdict.scores.values(), findings, notes, None, result.rewrite]


def _type_of(value: Any) -> type:
    """Integers too large for Arrow, such as some ids, count as text."""
    return str if type(value) is int and abs(value) >= 2**63 else type(value)


def _text(value: Any) -> str:
    text = _json(value) if isinstance(value, dict | list) else str(value)
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def _write_delimited(path: Path, header: list[str], batches: Iterator[list[list[Any]]], separator: str) -> None:
    def cell(value: Any) -> Any:
        if value is None or isinstance(value, int | float):
            return value
        text = _text(value)
        return f"'{text}" if _FORMULA.match(text) else text  # Or a spreadsheet would run it.

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(cell, header))
        writer.writerows(map(cell, row) for batch in batches for row in batch)


def _fits_a_sheet(value: Any) -> bool:
    """A sheet keeps 15 digits of a number, which would corrupt an id, and knows no time zones."""
    if isinstance(value, int | float):
        return abs(value) < 1e15
    return isinstance(value, date) and not getattr(value, "tzinfo", None)


def _write_xlsx(path: Path, header: list[str], batches: Iterator[list[list[Any]]]) -> None:
    import xlsxwriter  # noqa: PLC0415

    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss", "use_zip64": True}
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(row for batch in chain([[header]], batches) for row in batch):
            if number == _XLSX_ROWS:
                raise FileError(f"A sheet holds {_XLSX_ROWS:,} rows at most. Write another format.")
            for place, value in enumerate(row):
                if _fits_a_sheet(value):
                    sheet.write(number, place, value)
                elif value is not None and sheet.write_string(number, place, _text(value)):
                    raise FileError(
                        f"Row {number}, column {header[place]!r} does not fit a sheet, whose cells hold "
                        f"{_XLSX_CELL:,} characters at most. Write another format."
                    )


def _write_parquet(
    path: Path, header: list[str], batches: Iterator[list[list[Any]]], types: list[set[type]], known: Any, scores: int
) -> None:
    import pyarrow as pa  # noqa: PLC0415 - slow to import
    import pyarrow.parquet as pq  # noqa: PLC0415

    # A column of mixed or nested values is written as text.
    plain: dict[tuple[type, ...], Any] = {(int,): pa.int64(), (float,): pa.float64(), (bool,): pa.bool_()}
    kinds = known.types if known else [plain.get(tuple(seen - {type(None)}), pa.string()) for seen in types]
    kinds = [*kinds, pa.string(), *[pa.float64()] * scores]
    kinds += [pa.string()] * (len(header) - len(kinds))
    schema = pa.schema(zip(map(_text, header), kinds, strict=True))
    with pq.ParquetWriter(path, schema) as writer:
        for batch in batches:
            columns = [
                [None if value is None else _text(value) for value in values] if kind == pa.string() else values
                for kind, values in zip(kinds, zip(*batch, strict=True), strict=True)
            ]
            writer.write_table(pa.table([*map(pa.array, columns, kinds)], schema=schema))
