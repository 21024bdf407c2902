"""More pairs for the rewriter: rude sentences that have no polite version, reworded by a larger model."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl
import torch
from polars import col
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence

from mannerly.models.paraphrase import END, START, UNKNOWN
from mannerly.moderator import Moderator
from mannerly.rewriting.rudeness import SWEARING, is_rude
from mannerly.rewriting.sentence import plain_words, spelt_out
from mannerly.training.corpora import load
from mannerly.training.paired import PairedModel
from mannerly.training.pairs import Pairs, Words
from mannerly.training.posts import sorted_sentences
from mannerly.training.trainer import bfloat16
from mannerly.training.unpaired import OFFENSIVE

_UNPAIRED = {
    "rewriting/nonparallel": col("is_toxic") == 1,
    "rewriting/cannot_rewrite": ~col("reasons").str.contains("toxic_content"),
    "toxicity/toxic_spans": col("has_span"),
    "toxicity/olid": col("offensive") == "OFF",
    "toxicity/jigsaw_train": (col("toxic") == 1) & (col("identity_hate") == 0) & (col("text").str.len_chars() < 250),
    "chat/goemotions": col("emotions").list.contains("anger") | col("emotions").list.contains("annoyance"),
}
_BATCH = 192
_MOST_ADDED = 5


def unpaired_sentences(data: Path) -> list[Words]:
    """ParaDetox drew on the same sites, so every sentence of it is left out, whatever its split."""
    posts = pl.concat(load(data, name, "train").filter(rude)["text"] for name, rude in _UNPAIRED.items())
    paired = {*map(_letters, pl.read_parquet(data / "rewriting/paradetox.parquet")["toxic"])}
    found = sorted_sentences(posts.str.strip_chars('"').str.replace_all("DIGIT", "10"))[OFFENSIVE]
    distinct = {_letters("".join(words)): words for words in found}
    return [words for letters, words in distinct.items() if letters not in paired]


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


def taught_pairs(teacher: PairedModel, tokenizer: Tokenizer, sentences: Sequence[Words]) -> Pairs:
    """Only the versions that the engine finds polite are kept."""
    encoded = [(tokenizer.encode(spelt_out(words)).ids, words) for words in sentences]
    encoded = sorted((pair for pair in encoded if UNKNOWN not in pair[0]), key=lambda pair: len(pair[0]))
    versions: list[tuple[Words, str]] = []
    for start in range(0, len(encoded), _BATCH):
        sources, rude = zip(*encoded[start : start + _BATCH], strict=True)
        versions += [
            (words, tokenizer.decode(tokens[: tokens.index(END)]))
            for words, tokens in zip(rude, _greedy(teacher, sources), strict=True)
            if END in tokens
        ]
    verdicts = Moderator().check_many(polite for _, polite in versions)
    return [
        (words, plain_words(polite))
        for (words, polite), verdict in zip(versions, verdicts, strict=True)
        if not (is_rude(verdict) or SWEARING.search(polite))
    ]


@torch.no_grad()
@bfloat16()
def _greedy(teacher: PairedModel, sources: Sequence[list[int]]) -> list[list[int]]:
    source = pad_sequence([torch.tensor([*tokens, END]) for tokens in sources], batch_first=True)
    limits = {"max_new_tokens": source.shape[1] + _MOST_ADDED, "decoder_start_token_id": START}
    written: list[list[int]] = teacher.t5.generate(source, attention_mask=source != 0, **limits)[:, 1:].tolist()
    return written
