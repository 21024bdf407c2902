"""Trains the bundled rewriter. A second run with the same WORK goes on where the first stopped."""

import logging
import random
from itertools import islice
from pathlib import Path

import torch
import typer

from mannerly.models.model import bundled_model
from mannerly.models.paraphrase import END
from mannerly.rewriting.sentence import spelt_out
from mannerly.training.paired import Pair, english_tokenizer, paired_loss, pretrained_rewriter
from mannerly.training.pairs import crowd_pairs, one_pass, written_pairs
from mannerly.training.rewriter_export import export_rewriter
from mannerly.training.trainer import train

WRITTEN = Path(__file__).with_name("rewrites")
PASSES = 2
COMMON_WORDS = 7000
"""These are spelt as T5 knows them; rarer ones may take more pieces, which keeps the package small."""


def main(data: Path, work: Path, output: Path) -> None:
    """DATA holds the corpora, WORK keeps the checkpoint, and OUTPUT becomes the rewriter's folder."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    torch.manual_seed(0)
    work.mkdir(parents=True, exist_ok=True)
    rng, crowd, written = random.Random(0), crowd_pairs(data), written_pairs(WRITTEN, "train")
    pairs = [pair for _ in range(PASSES) for pair in one_pass(crowd, written, rng)]
    # The written pairs are the more careful ones, so they have the last word.
    pairs += one_pass(dict(rng.sample(sorted(crowd.items()), len(crowd) // 4)), written, rng)
    words = {word for pair in pairs for side in pair for word in side}
    tokenizer, kept_tokens = english_tokenizer(words.union(islice(bundled_model().lexicon.words, COMMON_WORDS)))
    samples = [Pair(*([*tokenizer.encode(spelt_out(side)).ids, END] for side in pair)) for pair in pairs]
    model = pretrained_rewriter(kept_tokens)
    train(model, samples, paired_loss, work / "rewriter.pt", rate=7e-4, batch_tokens=300, batches_per_step=2)
    export_rewriter(model, tokenizer, output)


if __name__ == "__main__":
    typer.run(main)
