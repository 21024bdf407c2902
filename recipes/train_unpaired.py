"""Trains the unpaired rewriters that the benchmark reports, with and without back-transfer."""

import logging
from pathlib import Path

import polars as pl
import typer

from mannerly.training.corpora import load
from mannerly.training.posts import sorted_sentences, train_unpaired

SAMPLES = 16_000


def posts(data: Path) -> pl.Series:
    unpaired = [load(data, f"rewriting/{name}", "train")["text"] for name in ("nonparallel", "cannot_rewrite")]
    return pl.concat([*unpaired, load(data, "chat/goemotions", "train")["text"].head(10_000)]).str.strip_chars('"')


def main(data: Path, work: Path) -> None:
    """DATA holds the corpora. WORK keeps the checkpoints and gets a folder for each rewriter."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    work.mkdir(parents=True, exist_ok=True)
    piles = sorted_sentences(posts(data))
    for name, back_transfer in (("with-back-transfer", True), ("without-back-transfer", False)):
        train_unpaired(piles, work, work / name, samples=SAMPLES, back_transfer=back_transfer)


if __name__ == "__main__":
    typer.run(main)
