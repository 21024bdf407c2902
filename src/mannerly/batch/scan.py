"""Judges every row of a table, a batch at a time."""

import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mannerly.atomic import replacing
from mannerly.batch.readers import STDIN, format_of, open_table
from mannerly.batch.table import Row, Table
from mannerly.batch.writers import Result, write_json_lines, write_table
from mannerly.errors import FileError, TextTooLongError
from mannerly.moderator import BATCH_TEXTS, Moderator, accepted, batches
from mannerly.verdict import Verdict

OUTPUT_FORMATS = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx")
_REWRITE_ROWS = 200
"""Rewriting is slow, so its progress comes in smaller steps."""
# What bytes that do not decode are read as.
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass
class Summary:
    column: str
    outcomes: Counter[str] = field(default_factory=Counter)
    """How many rows had each action, or an `error`."""
    first_error: str | None = None
    seconds: float = 0.0

    def add(self, results: list[Result]) -> None:
        for number, result in enumerate(results, self.outcomes.total() + 1):
            self.outcomes[result.verdict.action if result.verdict else "error"] += 1
            if result.error and not self.first_error:
                self.first_error = f"row {number}: {result.error}"


def scan_file(
    moderator: Moderator,
    source: Path,
    output: Path | None,
    progress: Callable[[int], None] = lambda _: None,
    *,
    kind: str | None = None,
    column: str | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    rewrite: bool = False,
    batch_rows: int = BATCH_TEXTS,
) -> Summary:
    """Write one row for each row of `source`; as JSON Lines to standard output if there is no `output`."""
    started = time.monotonic()
    if output:
        _check_output(source, output)
    with open_table(source, format_of(source, kind), column, encoding, sheet) as table:
        summary = Summary(table.text_column)

        def judged() -> Iterator[list[Result]]:
            for results in _judged(
                moderator, table, min(batch_rows, _REWRITE_ROWS) if rewrite else batch_rows, rewrite
            ):
                summary.add(results)
                progress(len(results))
                yield results

        _write(judged(), table, output, moderator.policy.labels, rewrite)
    summary.seconds = time.monotonic() - started
    return summary


def texts_in(source: Path, column: str | None = None) -> Iterator[str]:
    """The text of each row that has any."""
    with open_table(source, format_of(source), column, "utf-8-sig", None) as table:
        read = (text_of(row, table.text_column) for row in table.rows)
        yield from (text for text, error in read if not error)


def _check_output(source: Path, output: Path) -> None:
    if output.suffix.lower() not in OUTPUT_FORMATS:
        raise FileError(f"The output's extension must be one of: {', '.join(OUTPUT_FORMATS)}.")
    if not output.parent.is_dir():
        raise FileError(f"The folder {output.parent} does not exist.")
    if source != STDIN and output.exists() and output.samefile(source):
        raise FileError("The output would replace the input. Give it another name.")


def _judged(moderator: Moderator, table: Table, batch_rows: int, rewrite: bool) -> Iterator[list[Result]]:
    def result(row: Row, text: str, verdict: Verdict) -> Result:
        return Result(row.fields, verdict, rewrite=moderator.rewrite(text, verdict) if rewrite else None)

    prepared = ((row, *text_of(row, table.text_column)) for row in table.rows)
    for batch in batches(prepared, lambda item: len(item[1]) + 20 * len(item[0].fields), batch_rows):
        verdicts = iter(moderator.check_many(text for _, text, error in batch if not error))
        yield [
            Result(row.fields, None, error) if error else result(row, text, next(verdicts))
            for row, text, error in batch
        ]


def _write(
    results: Iterator[list[Result]], table: Table, output: Path | None, labels: Sequence[str], rewrite: bool
) -> None:
    if output is None:
        write_json_lines(results, sys.stdout, rewrite)
        return
    with replacing(output) as partial:
        if (kind := format_of(output)) == "jsonl":
            with partial.open("w", encoding="utf-8") as file:
                write_json_lines(results, file, rewrite)
        else:
            write_table(results, partial, kind, table, labels, rewrite)


def text_of(row: Row, column: str) -> tuple[str, str | None]:
    """The text, and what is wrong if it cannot be judged."""
    if row.error:
        return "", row.error
    value = row.fields.get(column)
    if value is None:
        return "", f"the row has no value for {column!r}"
    if isinstance(value, dict | list | bytes):
        return "", f"{column!r} holds a {type(value).__name__}, not text"
    try:
        text = accepted(str(value))
    except TextTooLongError as error:
        return str(value), str(error)
    if not text.isascii() and _UNDECODED.search(text):
        return text, "the text is not in the expected encoding; pass --encoding, such as cp1252"
    return text, None
