"""Judges every row of some files on this machine, a batch at a time."""

import glob
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from mannerly.atomic import replacing
from mannerly.batch.inputs import Input, Message, Survey, size_of
from mannerly.batch.readers import STDIN, format_of
from mannerly.batch.results import Layout, Results, results_of, texts_to_judge, verdicts_on
from mannerly.batch.scanner import Scanner
from mannerly.batch.workers import judged
from mannerly.batch.writers import write_json_lines, write_table
from mannerly.errors import FileError
from mannerly.moderator import BATCH_TEXTS, Moderator, batches

OUTPUT_FORMATS = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx")
_SMALLER = 4
"""A batch is so much smaller than a `Moderator`'s, so that workers finish together and little is lost in a stop."""
_ROWS = BATCH_TEXTS // _SMALLER
_REWRITE_ROWS = 200
"""Rewriting is slow, so it comes in smaller steps still."""

Progress = Callable[[int], None]


@dataclass
class Summary:
    column: str = ""
    outcomes: Counter[str] = field(default_factory=Counter)
    """How many rows had each action, or an `error`."""
    resumed: int = 0
    """How many verdicts an earlier run had saved."""
    first_error: str | None = None
    seconds: float = 0.0

    def add(self, outcomes: Counter[str], resumed: int) -> None:
        self.outcomes += outcomes
        self.resumed += resumed

    def finish(self, survey: Survey, started: float) -> "Summary":
        self.column, self.first_error = " or ".join(sorted(survey.text_columns)), survey.first_error
        self.seconds = time.monotonic() - started
        return self


def scan_files(
    scanner: Scanner, inputs: Sequence[Input], output: Path | None, progress: Progress, workers: int
) -> Summary:
    """Write one row for each input row; as JSON Lines to standard output if there is no `output`.

    Verdicts are saved beside the output until it is complete, and the same scan takes them up again.
    """
    _check_output(inputs, output)
    saved_in = output and work_folder(output)
    if output and saved_in:
        for left in saved_in.parent.glob(f".{glob.escape(output.resolve().name)}.{'?' * 8}.partial"):
            left.unlink()  # By a scan that was killed.
    judging = partial(judged, scanner=scanner, saved_in=saved_in, workers=workers)
    summary = _scan(judging, Layout({}, scanner.policy.labels, scanner.rewrite), inputs, output, progress, _ROWS)
    if saved_in:
        shutil.rmtree(saved_in, ignore_errors=True)
    return summary


def scan_file(
    moderator: Moderator,
    source: Path,
    output: Path | None,
    progress: Progress = lambda _: None,
    *,
    rewrite: bool = False,
    batch_rows: int = _ROWS,
    **reading: Any,
) -> Summary:
    """For a program that has a moderator already: in this process, and saving nothing. `reading` is as for `Input`."""

    def judging(read: Iterator[list[Message]]) -> Generator[Results, None, None]:
        return (results_of(batch, verdicts_on(texts_to_judge(batch), moderator, rewrite)) for batch in read)

    _check_output(inputs := [Input(source, **reading)], output)
    return _scan(judging, Layout({}, moderator.policy.labels, rewrite), inputs, output, progress, batch_rows)


def work_folder(output: Path) -> Path:
    if not output.parent.is_dir():
        raise FileError(f"The folder {output.parent} does not exist.")
    output = output.resolve()
    return output.with_name(f".{output.name}.scan")


def _check_output(inputs: Sequence[Input], output: Path | None) -> None:
    if not output:
        return
    if output.suffix.lower() not in OUTPUT_FORMATS or output.is_dir():
        raise FileError(f"The output must be a file, with one of the extensions: {', '.join(OUTPUT_FORMATS)}.")
    work_folder(output)
    if output.exists() and any(source.path != STDIN and output.samefile(source.path) for source in inputs):
        raise FileError("The output would replace the input. Give it another name or folder.")


def _scan(
    judging: Callable[[Iterator[list[Message]]], Generator[Results, None, None]],
    layout: Layout,
    inputs: Sequence[Input],
    output: Path | None,
    progress: Progress,
    batch_rows: int,
) -> Summary:
    def counted() -> Generator[Results, None, None]:
        messages = (message for source in inputs for message in survey.read(source))
        rows = min(batch_rows, _REWRITE_ROWS) if layout.with_rewrites else batch_rows
        with closing(judging(batches(messages, lambda message: _SMALLER * size_of(message), rows))) as judged_batches:
            for results in judged_batches:
                summary.add(results.outcomes, results.resumed)
                progress(len(results.rows))
                yield results

    kind = format_of(output) if output else "jsonl"
    started, summary, survey = time.monotonic(), Summary(), Survey(None if kind == "jsonl" else layout.types)
    with closing(counted()) as results:
        _write(results, output, kind, layout)
    return summary.finish(survey, started)


def _write(results: Iterator[Results], output: Path | None, kind: str, layout: Layout) -> None:
    if output is None:
        write_json_lines(results, sys.stdout)
        return
    with replacing(output) as unfinished:
        if kind == "jsonl":
            with unfinished.open("w", encoding="utf-8") as file:
                write_json_lines(results, file)
        else:
            write_table(results, unfinished, kind, layout)
