"""The files of a scan, and the messages in them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import length_hint
from pathlib import Path
from typing import Any

from mannerly.batch.readers import SUFFIXES, format_of, inner_suffix, open_table
from mannerly.batch.table import Row, Table, without_clash
from mannerly.errors import FileError, TextTooLongError
from mannerly.moderator import accepted

FILE_COLUMN = "source_file"
# What bytes that do not decode are read as.
_UNDECODED = re.compile("[\udc80-\udcff]")
# Hidden files, Excel's lock files, and what macOS and Spark leave among the data.
_NOT_DATA = (".", "~$", "__MACOSX", "_SUCCESS", "_temporary", "_delta_log")

Message = tuple[dict[str, Any], str, str | None]
"""A row's fields, its text, and what is wrong if it cannot be judged."""


@dataclass(frozen=True)
class Input:
    path: Path
    kind: str | None = None
    column: str | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None
    name: str | None = None
    """One file of several has a name, which its rows and errors carry."""


def inputs_in(sources: Sequence[Input]) -> tuple[list[Input], list[Path]]:
    """The files to read, with those in folders in order of name; and the files of other formats in those folders."""
    if len(sources) == 1 and not sources[0].path.is_dir():
        return [*sources], []
    found: dict[Path, Input] = {}
    skipped = []
    for source in sources:
        for path in _files_in(source.path) if (folder := source.path.is_dir()) else [source.path]:
            if folder and not source.kind and inner_suffix(path) not in SUFFIXES:
                skipped.append(path)
            else:
                found.setdefault(path.resolve(), replace(source, path=path, name=str(path)))
    if not found:
        raise FileError(f"No file there ends in one of: {', '.join(SUFFIXES)}. Pass --format for other names.")
    return [*found.values()], skipped


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(path for path in folder.iterdir() if not path.name.startswith(_NOT_DATA)):
        yield from _files_in(path) if path.is_dir() and not path.is_symlink() else [path]


@dataclass
class Survey:
    """What has been seen in the files that were read through it."""

    types: dict[str, set[Any]] | None
    """The Python or Arrow types in each column, if the output needs them."""
    text_columns: set[str] = field(default_factory=set)
    first_error: str | None = None

    def read(self, source: Input) -> Iterator[Message]:
        try:
            kind = format_of(source.path, source.kind)
            if not (source.kind or inner_suffix(source.path)) and source.column not in (None, "text"):
                raise FileError("Input with no extension is read as plain lines. To use --column, pass --format too.")
            with open_table(source.path, kind, source.column, source.encoding, source.sheet) as table:
                yield from self._messages(table, source.name)
        except (FileError, OSError) as error:
            raise FileError(f"{source.name}: {error}" if source.name else str(error)) from error

    def add(self, other: "Survey") -> None:
        self._note((name, kind) for name, kinds in (other.types or {}).items() for kind in kinds)
        self.text_columns |= other.text_columns
        self.first_error = self.first_error or other.first_error

    def _messages(self, table: Table, name: str | None) -> Iterator[Message]:
        def named(fields: dict[str, Any], value: object) -> dict[str, Any]:
            return {FILE_COLUMN: value, **without_clash(fields, [FILE_COLUMN])} if name else fields

        self.text_columns.add(table.text_column)
        kinds = table.schema.types if table.schema else [type(None)] * len(table.columns)
        self._note(named(dict(zip(table.columns, kinds, strict=True)), str).items())
        for number, row in enumerate(table.rows, 1):
            fields, (text, error) = named(row.fields, name), text_of(row, table.text_column)
            if not table.schema:
                self._note(zip(fields, map(_type_of, fields.values()), strict=True))
            if error and not self.first_error:
                self.first_error = f"{name}, row {number}: {error}" if name else f"row {number}: {error}"
            yield fields, text, error

    def _note(self, columns: Iterable[tuple[str, Any]]) -> None:
        if self.types is not None:
            for name, kind in columns:
                self.types.setdefault(name, set()).add(kind)


def _type_of(value: Any) -> type:
    """Integers too large for Arrow, such as some ids, count as text."""
    return str if type(value) is int and abs(value) >= 2**63 else type(value)


def size_of(message: Message) -> int:
    """Roughly what a row takes in memory."""
    return 20 * len(message[0]) + sum(map(length_hint, message[0].values()))


def text_of(row: Row, column: str) -> tuple[str, str | None]:
    """The text, and what is wrong if it cannot be judged."""
    if row.error:
        return "", row.error
    value = row.fields.get(column)
    if value is None:
        return "", f"the row has no value for {column!r}"
    if isinstance(value, (dict, list, bytes)):
        return "", f"{column!r} holds a {type(value).__name__}, not text"
    try:
        text = accepted(str(value))
    except TextTooLongError as error:
        return str(value), str(error)
    if not text.isascii() and _UNDECODED.search(text):
        return text, "the text is not in the expected encoding; pass --encoding, such as cp1252"
    return text, None


def texts_in(source: Path, column: str | None = None) -> Iterator[str]:
    """The text of each row that has any."""
    return (text for _, text, error in Survey(None).read(Input(source, column=column)) if not error)
