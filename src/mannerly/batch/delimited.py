"""CSV and TSV, as spreadsheets and scripts really write them."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from mannerly.batch.table import HEAD, Table, from_cells, header_index, is_blank, text_candidates

MAX_CELL = 10_000_000


def read_delimited(lines: Iterator[str], wanted: str | None, usual: str) -> Table:
    csv.field_size_limit(MAX_CELL)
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
    source = iter(lines)
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(source, None)) is not None:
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
            taken.clear()
            again.extendleft(reversed(swallowed))
            yield first.rstrip("\r\n").split(separator)
