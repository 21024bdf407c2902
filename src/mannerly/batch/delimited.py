"""CSV and TSV, as spreadsheets and scripts really write them."""

from collections import deque
from collections.abc import Iterable, Iterator
from importlib.util import find_spec, module_from_spec
from itertools import chain, islice
from typing import Any

from mannerly.batch.table import HEAD, Table, from_cells, header_index, is_blank, text_candidates
from mannerly.errors import FileError

MAX_CELL = 10_000_000
_MOST_READINGS = 100
"""How often a line may be read on average. Each quote mark that is never closed has the lines after it read again."""


def _own_csv() -> Any:
    """The limit on a cell belongs to the module, so a copy of it leaves the rest of the program its own."""
    spec = find_spec("_csv")
    assert spec and spec.loader  # noqa: PT018
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_CELL)
    return module


csv = _own_csv()


def read_delimited(lines: Iterator[str], wanted: str | None, usual: str) -> Table:
    head = list(islice(lines, HEAD))
    if head and head[0].lower().startswith("sep="):  # Excel's hint.
        usual = head.pop(0)[4:5].strip("\r\n") or usual
    separator = max([usual, *",;\t|"], key=lambda separator: _fit(head, separator, wanted))
    return from_cells(_records(chain(head, lines), separator), wanted, separator)


def _fit(head: list[str], separator: str, wanted: str | None) -> tuple[bool, int]:
    records = [cells for cells in _records(head, separator) if not all(map(is_blank, cells))]
    header = records[header_index(records, wanted)] if records else []
    return bool(text_candidates(header, wanted)), len(header)


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Like `csv.reader`, except that a stray quote mark stays text and cannot swallow the rows after it."""
    source, lines_read, read_again = enumerate(lines, 1), 0, 0
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        nonlocal lines_read
        while again:
            taken.append(line := again.popleft())
            yield line
        for lines_read, line in source:  # noqa: B007
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, strict=True):
                # TSV is often written with no quoting, and then two stray marks can pair up across whole rows.
                if (
                    len(taken) > 1
                    and separator == "\t"
                    and {line.count("\t") for line in taken} == {len(cells) - 1} != {0}
                ):
                    raise csv.Error
                taken.clear()
                yield cells
            return
        except csv.Error:
            first, *swallowed = taken
            if (read_again := read_again + len(swallowed)) > _MOST_READINGS * lines_read:
                raise FileError("Too many quote marks are never closed. To read lines, pass --format txt.") from None
            taken.clear()
            again.extendleft(reversed(swallowed))
            yield first.rstrip("\r\n").split(separator)
