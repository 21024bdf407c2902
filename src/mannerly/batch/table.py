"""What every file format is read into."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

from mannerly.errors import FileError

HEAD = 100
"""How many rows are looked at to find the header and the text column."""

# The likelier names come first.
_TEXT_NAMES = (
    {"text", "commenttext", "messagetext", "fulltext", "tweettext", "posttext"},
    {"message", "comment", "content", "body", "tweet", "post", "messagecontent", "contents", "msg", "sentence"},
    {"messages", "comments", "texts", "tweets", "posts", "review"},
)
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)


class Row(NamedTuple):
    fields: dict[str, Any]
    error: str | None = None


@dataclass
class Table:
    columns: list[str]
    """Later rows of JSON Lines may have more."""
    text_column: str
    rows: Iterator[Row]
    schema: Any = None
    """The Arrow schema, for a Parquet file."""


def _key(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name)).casefold()


def text_candidates(names: Iterable[Any], wanted: str | None) -> list[Any]:
    """The names that could be the text column's, whatever their case or spacing."""
    names = list(names)
    if wanted in names and wanted:
        return [name for name in names if name == wanted]
    tiers = [{_key(wanted)}] if wanted else _TEXT_NAMES
    return next((found for tier in tiers if (found := [name for name in names if _key(name) in tier])), [])


def find_text_column(columns: Sequence[str], wanted: str | None) -> str:
    candidates = text_candidates(columns, wanted)
    if len(candidates) == 1:
        return str(candidates[0])
    problem = f"There is no single column named {wanted!r}." if wanted else "It is unclear which column holds the text."
    listed = ", ".join(repr(name[:40]) for name in (candidates or columns)[:50])
    raise FileError(f"{problem} Pass --column with one of: {listed}. For a file with no header, pass --format txt.")


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def header_index(head: Sequence[Sequence[Any]], wanted: str | None) -> int:
    """Titles and notes may stand above the header; they fill fewer cells than it does."""
    widths = [sum(not is_blank(cell) for cell in cells) for cells in head]
    usual = Counter(widths).most_common(1)[0][0]
    full = next(index for index, width in enumerate(widths) if width >= min(usual, 2))
    # Below a row as wide as itself, "comment" or "text" is a value and not a name.
    possible = (
        range(min(len(head), 4))
        if usual == 1
        else [at for at in range(full, len(head)) if widths[at] > max(widths[:at], default=0)]
    )
    return next((index for index in possible if text_candidates(head[index], wanted)), full)


def from_cells(lines: Iterable[list[Any]], wanted: str | None, separator: str = ",") -> Table:
    """A table from rows of cells, as in a spreadsheet."""
    rest = (cells for cells in lines if not all(map(is_blank, cells)))
    head = list(islice(rest, HEAD))
    if not head:
        return Table([wanted or "text"], wanted or "text", iter(()))
    first = header_index(head, wanted)
    header = [str(cell).strip() for cell in head[first]]
    find_text_column(header, wanted)
    columns = _distinct(header)
    rows = (_row(columns, cells, separator) for cells in chain(head[first + 1 :], rest))
    return Table(columns, find_text_column(columns, wanted), rows)


def _distinct(header: list[str]) -> list[str]:
    columns: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        while not name or name in columns:
            name = f"{name or 'column'}_{number}"
        columns[name] = None
    return list(columns)


def _row(columns: list[str], cells: list[Any], separator: str) -> Row:
    last = len(columns) - 1
    if all(map(is_blank, cells[last + 1 :])):
        return Row(dict(zip(columns, chain(cells, [None] * (len(columns) - len(cells))), strict=False)))
    fields = dict(zip(columns, [*cells[:last], separator.join(map(str, cells[last:]))], strict=True))
    # With one column there is no doubt about where the extra cells belong.
    return Row(fields, f"the row has {len(cells)} cells and the header has {len(columns)}" if last else None)


def as_json(value: Any) -> str:
    try:
        return _ENCODER.encode(value)
    except ValueError:  # JSON has no NaN.
        return _ENCODER.encode(json.loads(json.dumps(value, default=str), parse_constant=lambda _: None))


def as_text(value: Any) -> str:
    text = as_json(value) if isinstance(value, (dict, list)) else str(value)
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def without_clash(fields: dict[str, Any], reserved: list[str]) -> dict[str, Any]:
    """An input field that has the name of one that a scan adds is kept under another."""
    if fields.keys().isdisjoint(reserved):
        return fields
    kept = {}
    for name, value in fields.items():
        if name in reserved:
            while name in reserved or name in fields:
                name = f"input_{name}"
        kept[name] = value
    return kept
