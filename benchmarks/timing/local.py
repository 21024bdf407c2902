"""The library, Detoxify and `mannerly scan`."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from peers import Detoxify

from mannerly import Moderator
from timing.pace import paced, timed
from timing.workloads import Feature, Timer, Workload

_SCANS = 2
_LEAST_SHARE = 0.1
"""Of start-up. A scan that takes less beyond it cannot be told from noise."""


@contextmanager
def library(_: Path) -> Iterator[Timer]:
    moderator = Moderator()

    def read(pictures: list[bytes]) -> list:
        verdicts = (moderator.check("", [picture]) for picture in pictures)
        return [verdict for verdict in verdicts if not verdict.notes]  # A note tells of a skipped picture.

    special = {Feature.PICTURES: read, Feature.REWRITING: lambda texts: [*map(moderator.rewrite, texts)]}
    yield lambda workload, seconds: paced(timed(special.get(workload.feature, moderator.check_many)), workload, seconds)


@contextmanager
def detoxify(_: Path) -> Iterator[Timer]:
    work = timed(Detoxify())
    yield lambda workload, seconds: paced(work, workload._replace(warm_up=workload.warm_up[:2]), seconds)


@contextmanager
def scan(folder: Path) -> Iterator[Timer]:
    def run(texts: list[str], rewrite: bool) -> float:
        (folder / "in.jsonl").write_text("".join(f"{json.dumps({'text': text})}\n" for text in texts))
        command = [sys.executable, "-m", "mannerly", "scan", "in.jsonl", "-o", "out.jsonl", *["--rewrite"] * rewrite]
        started = time.perf_counter()
        ended = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        took = time.perf_counter() - started
        assert ended.returncode == 0, ended.stderr
        rows = map(json.loads, (folder / "out.jsonl").read_bytes().splitlines())
        judged = [row["text"] for row in rows if ("rewrite" if rewrite else "action") in row["verdict"]]
        assert judged == texts, f"{len(texts)} rows got {len(judged)} verdicts."
        (folder / "out.jsonl").unlink()
        return took

    def rate(workload: Workload, _: float) -> float:
        """Start-up is the time that a file of just the warm-up takes."""
        files, rewrite = (workload.warm_up, workload.warm_up + workload.items), workload.feature is Feature.REWRITING
        start_up, whole = map(min, zip(*([run(texts, rewrite) for texts in files] for _ in range(_SCANS)), strict=True))
        assert whole - start_up > _LEAST_SHARE * start_up, "The scan is lost in its start-up. Raise --seconds."
        return len(workload.items) / (whole - start_up)

    yield rate
