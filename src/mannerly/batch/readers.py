"""Opens a file of any supported format as a table."""

import io
import json
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from mannerly.batch.delimited import read_delimited
from mannerly.batch.table import HEAD, Row, Table, find_text_column, from_cells
from mannerly.errors import FileError

STDIN = Path("-")
MAX_LINE = 50_000_000
MAX_XLSX_BYTES = 2_000_000_000
"""Unpacked. A sheet is the one input that is held in memory whole."""

SUFFIXES = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
SUFFIXES |= {".parquet": "parquet", ".xlsx": "xlsx", ".txt": "txt", ".log": "txt"}
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}


def inner_suffix(path: Path) -> str:
    """The extension, or the one before that of a compression."""
    return (Path(path.stem) if path.suffix.lower() in _COMPRESSIONS else path).suffix.lower()


def format_of(path: Path, named: str | None = None) -> str:
    name = (named or inner_suffix(path) or "txt").lower().lstrip(".")
    if f".{name}" not in SUFFIXES:
        choices = ", ".join(dict.fromkeys(SUFFIXES.values()))
        raise FileError(f"The format {name!r} is unknown. Use an extension or a --format from: {choices}.")
    return SUFFIXES[f".{name}"]


@contextmanager
def open_table(
    path: Path, kind: str, column: str | None = None, encoding: str = "utf-8-sig", sheet: str | None = None
) -> Iterator[Table]:
    if kind in ("parquet", "xlsx"):
        if path == STDIN:
            raise FileError(f"Standard input cannot be read as {kind}. Pass the file's name.")
        if kind == "parquet":
            from mannerly.batch.parquet import read_parquet  # noqa: PLC0415 - slow to import

            yield read_parquet(path, column)
        else:
            yield _xlsx(path, column, sheet)
        return
    try:
        "".encode(encoding)  # Unlike `codecs.lookup`, this refuses a codec such as base64.
    except LookupError as error:
        raise FileError(f"There is no encoding {encoding!r}. Try cp1252 or utf-16.") from error
    # Bytes that do not decode become that row's error.
    with io.TextIOWrapper(_bytes(path), encoding, errors="surrogateescape", newline="") as file:
        lines = _lines(file)
        if kind == "txt":
            yield Table(["text"], "text", (Row({"text": line.rstrip("\r\n")}) for line in lines))
        elif kind == "jsonl":
            yield _json_lines(lines, column)
        else:
            yield read_delimited(lines, column, "\t" if kind == "tsv" else ",")


def _bytes(path: Path) -> Any:
    if path == STDIN:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    if compression := _COMPRESSIONS.get(path.suffix.lower()):
        import pyarrow  # noqa: PLC0415 - slow to import

        return pyarrow.input_stream(path, compression)
    return path.open("rb")


def _lines(file: TextIO) -> Iterator[str]:
    def next_line() -> str:
        try:
            return file.readline(MAX_LINE + 1)
        except UnicodeError as error:
            raise FileError(f"The file is not {file.encoding} text ({error}). Pass another --encoding.") from error

    for number, line in enumerate(iter(next_line, ""), 1):
        if number == 1 and "\0" in line:
            raise FileError("The file is not UTF-8 text. If it was saved as Unicode text, pass --encoding utf-16.")
        if len(line) > MAX_LINE:
            raise FileError(f"Line {number} has over {MAX_LINE:,} characters.")
        yield line.removeprefix("\ufeff") if number == 1 else line  # `--encoding utf-8` keeps a byte order mark.


def _json_lines(lines: Iterator[str], wanted: str | None) -> Table:
    rows = (_json_row(line) for line in lines if line.strip())
    head = list(islice(rows, HEAD))
    columns = list(dict.fromkeys(name for row in head if not row.error for name in row.fields))
    if head and not columns:
        raise FileError("No line is a JSON object. JSON Lines has one object on each line.")
    return Table(columns, find_text_column(columns, wanted) if head else "text", chain(head, rows))


def _json_row(line: str) -> Row:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        return Row({"line": line.rstrip("\r\n")}, f"the line is not valid JSON: {error}")
    return Row(fields) if isinstance(fields, dict) else Row({"line": line.rstrip("\r\n")}, "the line is not an object")


def _xlsx(path: Path, wanted: str | None, sheet: str | None) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook  # noqa: PLC0415

    tables, errors = {}, []
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_XLSX_BYTES:
                raise FileError(f"{path} unpacks to over {MAX_XLSX_BYTES:,} bytes. Save it as CSV.")
        book = CalamineWorkbook.from_path(path)
        if sheet and sheet not in book.sheet_names:
            raise FileError(f"There is no sheet {sheet!r}. Choose from: {', '.join(book.sheet_names)}.")
        for name in [sheet] if sheet else book.sheet_names:
            if (cells := book.get_sheet_by_name(name, load_merged_cells=False)).start is not None:
                try:
                    tables[name] = from_cells(([*map(_as_typed, row)] for row in cells.iter_rows()), wanted)
                except FileError as error:
                    errors.append(error)
    except (zipfile.BadZipFile, CalamineError) as error:
        raise FileError(f"{path} is not a readable xlsx file: {error}") from error
    if len(tables) > 1:
        raise FileError(f"Several sheets hold text. Pass --sheet with one of: {', '.join(tables)}.")
    if errors and not tables:
        raise errors[0]
    return next(iter(tables.values()), None) or from_cells([], wanted)


def _as_typed(cell: Any) -> Any:
    """A sheet stores every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
