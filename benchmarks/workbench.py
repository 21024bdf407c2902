"""The published systems, trained with the workbench. Times are CPU time, so other work matters little."""

import logging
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
from mannerly.settings import Settings
from mannerly.workbench.contender import ANY, Answers, Contender
from mannerly.workbench.measures import Trial, label_figures, mean_auc
from mannerly.workbench.plan import Plan
from mannerly.workbench.rows import Rows
from mannerly.workbench.run import train_model
from mannerly.workbench.source import Source, read_labelled

RUNS = {
    "davidson-convnet": Plan(["convnet"], balance=["none"]),
    "davidson-lstm": Plan(["lstm"], balance=["none"]),
    "davidson-bilstm": Plan(["bilstm"], balance=["none"]),
    "jigsaw-lstm": Plan(["lstm"], clean=True, balance=["undersample"], epochs=1),
    "jigsaw-gru-textcnn": Plan(["gru", "textcnn"], balance=["undersample"], epochs=1),
}
TIMED, TIMED_FOR_DETOXIFY = 1_000, 32


def source(data: Path, corpus: str, part: str) -> Source:
    if corpus == "davidson":
        return Source(data / "toxicity/davidson.parquet", merge="offensive")
    return Source(data / f"toxicity/jigsaw_{part}.parquet")


def cpu_seconds(job: Callable[[], object]) -> float:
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


def train(data: Path, work: Path, name: str) -> float:
    """A model that is already in `work` is kept."""
    if not (timing := work / f"{name}.seconds").exists():
        file = source(data, name.partition("-")[0], "train")
        timing.write_text(str(cpu_seconds(partial(train_model, file, RUNS[name], work / name, Settings()))))
    return float(timing.read_text())


def main(data: Path, work: Path) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    work.mkdir(parents=True, exist_ok=True)
    seconds, detoxify = {name: train(data, work, name) for name in RUNS}, Detoxify()
    header("Data", "Model", "Result", "Training", "Messages a second")
    for corpus in ("davidson", "jigsaw"):
        rows = read_labelled(source(data, corpus, "test")).rows
        rows = rows[rows.splits == "test"]
        for name in (name for name in RUNS if name.startswith(corpus)):
            result = quality(corpus, rows, Contender(str(work / name)).answers(rows.texts))
            rate = speed(Moderator(model=work / name).check_many, rows, TIMED)
            row(corpus, name.partition("-")[2], result, f"{seconds[name]:.0f} s", rate)
        result = quality(corpus, rows, Contender("bundled").answers(rows.texts))
        row(corpus, "bundled", result, "", speed(Moderator().check_many, rows, TIMED))
        result = quality(corpus, rows, detoxify_answers(data, corpus, rows))
        row(corpus, "Detoxify", result, "", speed(detoxify, rows, TIMED_FOR_DETOXIFY))


if __name__ == "__main__":
    typer.run(main)
