"""A scan on Ray Data: files in, a folder of Parquet parts out.

A first pass finds every column and type, so that all parts have one schema. In the second, readers cut each file into
parts, and workers judge and write them. A part's name follows from its place in the input, so one that is done twice
after a failure replaces itself.
"""

import pickle
import secrets
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

from mannerly.atomic import replacing
from mannerly.batch.inputs import Input, Message, Survey, size_of
from mannerly.batch.parquet import write_parquet
from mannerly.batch.ray_session import ray_session
from mannerly.batch.readers import STDIN
from mannerly.batch.results import Layout, results_of, texts_to_judge
from mannerly.batch.scan import OUTPUT_FORMATS, Progress, Summary, work_folder
from mannerly.batch.scanner import Scanner
from mannerly.errors import FileError, ModelError
from mannerly.moderator import BATCH_TEXTS, batches

_REWRITE_ROWS = 2048
_SURVEY_ROWS = 1_000_000


def scan_on_ray(
    scanner: Scanner,
    inputs: Sequence[Input],
    output: Path | None,
    progress: Progress,
    workers: int,
    address: str | None,
) -> Summary:
    """The `output` folder appears once it is complete. Until then verdicts are saved beside it, as in `scan_files`."""
    started, output = time.monotonic(), _checked(inputs, output)
    inputs = [replace(source, path=source.path.resolve()) for source in inputs]
    layout = Layout({}, scanner.policy.labels, scanner.rewrite)
    parts = work_folder(output) / f"parts-{secrets.token_hex(4)}"  # No other run can add to them.
    job = _Job(pickle.dumps(scanner), scanner.fingerprint, layout, parts)
    with ray_session(address, workers):
        from mannerly.batch.ray_stages import Stage, streamed  # noqa: PLC0415 - Ray must not be imported sooner

        survey, summary, rows = Survey(layout.types), Summary(), 0
        for seen, count in streamed(inputs, Stage(_survey)):
            survey.add(seen)
            rows += count
        for left in parts.parent.glob("parts-*"):
            shutil.rmtree(left)
        parts.mkdir(parents=True)
        for outcomes, resumed in streamed([*enumerate(inputs)], Stage(job.read, light=True), Stage(job.write)):
            summary.add(outcomes, resumed)
            progress(outcomes.total())
    if summary.outcomes.total() != rows:
        raise FileError("The input changed during the scan. Run it again.")
    if not rows:
        write_parquet(parts / "part-000000-000000.parquet", layout.header, layout.all_types, [])
    for left in parts.glob(".*"):  # By a worker that was killed.
        left.unlink()
    parts.replace(output)
    shutil.rmtree(parts.parent)
    return summary.finish(survey, started)


def _checked(inputs: Sequence[Input], output: Path | None) -> Path:
    if not all(source.path != STDIN and source.path.is_file() for source in inputs):
        raise FileError("--ray reads files and folders, not standard input or pipes.")
    if not output or output.suffix.lower() in set(OUTPUT_FORMATS) - {".parquet"}:
        raise FileError("--ray writes a folder of Parquet files. Name it with -o, as in: -o judged")
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise FileError(f"{output} exists already, and --ray replaces nothing. Remove it, or give another name.")
    return output.resolve()


def _survey(source: Input) -> Iterator[tuple[Survey, int]]:
    """It reports as it goes, since Ray gives up on a job that is silent for half an hour."""
    survey, count = Survey({}), _SURVEY_ROWS
    messages = survey.read(source)
    while count == _SURVEY_ROWS:
        count = sum(1 for _ in islice(messages, _SURVEY_ROWS))
        yield survey, count


@lru_cache(1)
def _unpickled(scanner: bytes) -> Scanner:
    """One scanner, and so one copy of the models, for all the tasks that a worker gets."""
    loaded: Scanner = pickle.loads(scanner)
    return loaded


@dataclass(frozen=True)
class _Job:
    scanner: bytes
    fingerprint: str
    layout: Layout
    parts: Path

    def read(self, file: tuple[int, Input]) -> Iterator[tuple[str, list[Message]]]:
        number, source = file
        rows = _REWRITE_ROWS if self.layout.with_rewrites else BATCH_TEXTS
        for place, batch in enumerate(batches(Survey(None).read(source), size_of, rows)):
            yield f"part-{number:06}-{place:06}.parquet", batch

    def write(self, part: tuple[str, list[Message]]) -> Iterator[tuple[Counter[str], int]]:
        (name, batch), scanner, layout = part, _unpickled(self.scanner), self.layout
        if not self.parts.is_dir():
            raise FileError(f"A node cannot see {self.parts}. Write to a folder that all nodes share.")
        if scanner.fingerprint != self.fingerprint:
            raise ModelError("A node has another Mannerly or another model. Install the same on all of them.")
        results = results_of(batch, *scanner.verdicts(texts_to_judge(batch), self.parts.parent))
        columns = layout.input_columns(results.rows) + layout.verdict_columns(results.verdicts)
        with replacing(self.parts / name) as unfinished:
            write_parquet(unfinished, layout.header, layout.all_types, [columns])
        yield results.outcomes, results.resumed
