"""What the commands show in a terminal."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn
from rich.text import Text

from mannerly.batch.scan import Summary
from mannerly.verdict import Action, Verdict

_COLOURS = {Action.ALLOW: "green", Action.REVIEW: "yellow", Action.REMOVE: "red"}
# A message must not be able to send commands to the terminal, or turn its lines around.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_QUOTED = 60


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def show_verdict(text: str, verdict: Verdict) -> None:
    console, colour = Console(highlight=False, soft_wrap=True), _COLOURS[verdict.action]
    text = printable(text)
    marked = Text(text)
    for finding in verdict.findings:
        marked.stylize(f"bold underline {colour}", finding.start, finding.end)
    console.print(Text.assemble((verdict.action.upper(), f"bold {colour}"), "  ", marked))
    for finding in verdict.findings:
        words = " ".join(text[finding.start : finding.end].split())
        words = words if len(words) <= _QUOTED else words[: _QUOTED - 1] + "…"
        quoted = f'"{words}": ' if words else ""
        console.print(Text(f"  {finding.label} {finding.score:.2f}  {quoted}{finding.reason}"))
    for note in verdict.notes:
        console.print(Text(f"  note: {note}"))
    console.print(Text("  " + "  ".join(f"{label} {score:.2f}" for label, score in verdict.scores.items()), "dim"))


@contextmanager
def scan_progress(*, hidden: bool) -> Iterator[Callable[[int], None]]:
    console = Console(stderr=True)
    columns = SpinnerColumn(), "{task.completed:,.0f} rows", TimeElapsedColumn()
    hidden = hidden or not console.is_terminal
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=hidden) as progress:
        yield partial(progress.advance, progress.add_task("", total=None))


def show_summary(summary: Summary, files: int, skipped: list[Path]) -> None:
    console, rows = Console(stderr=True, highlight=False, soft_wrap=True), summary.outcomes.total()
    among = f", from {files:,} files," if files > 1 else ""
    console.print(Text(f"Scanned {rows:,} rows of column {summary.column!r}{among} in {summary.seconds:.1f} s"))
    for outcome, colour in (*_COLOURS.items(), ("error", "magenta")):
        count = summary.outcomes[outcome]
        console.print(Text.assemble((f"  {outcome:<7}", colour), f"{count:>10,} {count / (rows or 1):>7.1%}"))
    if summary.first_error:
        console.print(Text(printable(f"The first error is in {summary.first_error}")))
    if summary.resumed:
        console.print(Text(f"Resumed: {summary.resumed:,} rows had been judged by an earlier run."))
    if skipped:
        console.print(Text(printable(f"Not read, as their format is unknown: {len(skipped):,}, such as {skipped[0]}")))
