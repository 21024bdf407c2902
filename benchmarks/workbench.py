"""The published systems, trained with the workbench. Times are CPU time, so other work matters little."""

import gc
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import typer
from peers import Detoxify
from report import header, row

from mannerly import Moderator
from mannerly.labels import JIGSAW
from mannerly.workbench.contender import ANY, Answers, Contender
from mannerly.workbench.measures import Trial, label_figures, mean_auc
from mannerly.workbench.rows import Rows
from mannerly.workbench.source import Source, read_labelled

RUNS = {
    "davidson": [f"davidson.csv --arch {name}" for name in ("convnet", "lstm", "bilstm", "encoder")],
    "jigsaw": ["jigsaw.csv --arch lstm --clean", "jigsaw.csv --arch gru,textcnn"],
}
TIMED, TIMED_FOR_DETOXIFY = 1_000, 32


def cpu_seconds(job: Callable[[], object]) -> float:
    gc.collect()  # With PyTorch loaded, a full collection would outlast a quick job.
    started = time.process_time()
    job()
    return time.process_time() - started


def speed(judge: Callable[[list[str]], object], rows: Rows, count: int) -> str:
    texts = rows[np.random.default_rng(0).permutation(len(rows))[:count]].texts
    judge(["warming up"])
    return f"{count / cpu_seconds(partial(judge, texts)):,.0f}"


def detoxify_answers(data: Path, corpus: str, rows: Rows) -> Answers:
    known = pl.read_parquet(data / "peers/detoxify_scores.parquet").filter(pl.col("corpus").str.starts_with(corpus))
    found = pl.DataFrame({"text": rows.texts}).join(known.unique("text"), "text", "left", maintain_order="left")
    scores = {label: found[label].to_numpy() for label in JIGSAW} | {ANY: found["toxic"].to_numpy()}
    return Answers(scores, {ANY: scores[ANY] > 0.5})


def quality(corpus: str, rows: Rows, answers: Answers) -> str:
    if corpus == "jigsaw":
        return f"mean AUC {mean_auc(rows, np.column_stack([answers.scores[label] for label in JIGSAW])):.4f}"
    figures = label_figures(Trial.of(rows.harmful, answers.scores[ANY], rows.weights), answers.said[ANY])
    return "accuracy {accuracy:.1%}, false alarms {false_alarms:.1%}, misses {misses:.1%}".format(**figures)


def write_training_files(data: Path, work: Path) -> None:
    davidson = pl.read_parquet(data / "toxicity/davidson.parquet").filter(pl.col("split") != "test")
    davidson.select("text", "split", offensive=pl.col("label") != "neither").write_csv(work / "davidson.csv")
    pl.read_parquet(data / "toxicity/jigsaw_train.parquet").select("text", *JIGSAW).write_csv(work / "jigsaw.csv")


def trained(work: Path, arguments: str) -> tuple[Path, float]:
    """The model, and the CPU time of the whole command. A model that is already in `work` is kept."""
    model = work / re.sub(r"\W+", "-", arguments)
    if not (timing := model.with_suffix(".seconds")).exists():
        command, before = [sys.executable, "-m", "mannerly", "train", *arguments.split(), "-o", model.name], os.times()
        subprocess.run(command, cwd=work, check=True, stdout=sys.stderr)
        timing.write_text(str(sum(os.times()[2:4]) - sum(before[2:4])))
    return model, float(timing.read_text())


def main(data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    write_training_files(data, work)
    models = {corpus: {arguments: trained(work, arguments) for arguments in RUNS[corpus]} for corpus in RUNS}
    detoxify = Detoxify()
    header("Data", "Model", "Result", "Training", "Messages a second, alone", "In `check_many`")
    for corpus, file in ("davidson", "davidson"), ("jigsaw", "jigsaw_test"):
        source = Source(data / f"toxicity/{file}.parquet", merge="offensive" if corpus == "davidson" else None)
        rows = read_labelled(source).rows
        rows = rows[rows.splits == "test"]
        for arguments, (model, seconds) in models[corpus].items():
            judges = (contender := Contender(str(model))).answers, Moderator(model=model).check_many
            rates = [speed(judge, rows, TIMED) for judge in judges]  # First, while no word is in a cache.
            result = quality(corpus, rows, contender.answers(rows.texts))
            row(corpus, f"`{arguments}`", result, f"{seconds:.0f} s", *rates)
        rate = speed(Moderator().check_many, rows, TIMED)
        row(corpus, "bundled", quality(corpus, rows, Contender("bundled").answers(rows.texts)), "", "", rate)
        result = quality(corpus, rows, detoxify_answers(data, corpus, rows))
        row(corpus, "Detoxify", result, "", speed(detoxify, rows, TIMED_FOR_DETOXIFY), "")


if __name__ == "__main__":
    typer.run(main)
