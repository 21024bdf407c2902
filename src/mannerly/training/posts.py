"""Trains a rewriter from a community's own posts, which the engine sorts into offensive and not."""

import random
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from mannerly.errors import FileError
from mannerly.models.model import bundled_model
from mannerly.models.paraphrase import END
from mannerly.moderator import MAX_CHARACTERS, Moderator
from mannerly.rewriting.rudeness import SWEARING, is_rude
from mannerly.rewriting.sentence import KEPT, WORD, sentences
from mannerly.text.reader import Reader
from mannerly.training.rewriter_export import export_rewriter
from mannerly.training.trainer import train
from mannerly.training.unpaired import OFFENSIVE, POLITE, Styled, StyleTransfer, transfer_loss, warm_up_loss

FEWEST = 100
_LONGEST = 20
_VOCABULARY = 2500
_PLAINLY_POLITE = 0.15

Piles = dict[int, list[list[str]]]


def sorted_sentences(posts: Iterable[str]) -> Piles:
    """Short sentences as words, by style. Those that are neither clearly are left out."""
    reader = Reader(bundled_model().lexicon)
    found = (sentence for post in posts for sentence in sentences(post[:MAX_CHARACTERS], reader))
    words = {sentence.text: sentence.words for sentence in found if 3 <= len(sentence.words) <= _LONGEST}
    piles: Piles = {POLITE: [], OFFENSIVE: []}
    for text, verdict in zip(words, Moderator().check_many(words), strict=True):
        if is_rude(verdict) or SWEARING.search(text):
            piles[OFFENSIVE].append(words[text])
        elif verdict.scores["toxic"] < _PLAINLY_POLITE:
            piles[POLITE].append(words[text])
    if min(map(len, piles.values())) < FEWEST:
        raise FileError(
            f"The posts hold {len(piles[OFFENSIVE]):,} offensive and {len(piles[POLITE]):,} polite sentences of 3 to "
            f"{_LONGEST} words. Training needs {FEWEST} of each, and does well with 10,000."
        )
    return piles


def word_tokenizer(piles: Piles) -> Tokenizer:
    counts = Counter(word for pile in piles.values() for words in pile for word in words if word != KEPT)
    words = ["<start>", "<end>", "<unknown>", KEPT, *(word for word, _ in counts.most_common(_VOCABULARY))]
    tokenizer = Tokenizer(models.WordLevel({word: token for token, word in enumerate(words)}, "<unknown>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(WORD.pattern), "removed", invert=True)
    return tokenizer


def train_unpaired(piles: Piles, work: Path, output: Path, *, samples: int, back_transfer: bool = True) -> None:
    """Learns to copy from `samples` sentences, then to transfer from as many. Checkpoints go to `work`."""
    torch.manual_seed(0)
    rng, tokenizer = random.Random(0), word_tokenizer(piles)
    numbers = tokenizer.get_vocab()

    def drawn() -> list[Styled]:
        return [
            Styled([*(numbers.get(word, numbers[KEPT]) for word in rng.choice(piles[style])), END], style)
            for style in (POLITE, OFFENSIVE) * (samples // 2)
        ]

    model = StyleTransfer(len(numbers), back_transfer=back_transfer)
    steps: dict[str, Any] = {"batch_tokens": 400, "batches_per_step": 1}
    train(model, drawn(), warm_up_loss, work / "copying.pt", rate=5e-3, **steps)
    train(model, drawn(), transfer_loss, work / f"transfer-{back_transfer}.pt", rate=1.5e-3, **steps)
    export_rewriter(model, tokenizer, output)
