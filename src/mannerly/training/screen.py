"""The screen: a small convolution over token embeddings, distilled from the encoder."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from mannerly.labels import LABELS
from mannerly.models.network import Network, sigmoid
from mannerly.text.windows import WINDOW
from mannerly.training.samples import UNKNOWN, Sample
from mannerly.training.workspace import Workspace

WIDTH, FILTERS, REACH = 48, 96, 3
NOTABLE = {"toxic": 0.8, "threat": 0.5, "identity_hate": 0.5, "abuse": 0.5, "scam": 0.7}
"""The gate learns to open wherever the encoder would score one of these labels this high."""

_HATE = ("dynahate", "hatemoji_build", "measuring_hate_speech", "hatexplain", "edos_sexism")
_SHARE_DISTILLED = {"irc": 0.4, "gitter": 0.12, "davidson": 0.3, "nonparallel": 0.5, "toxic_spans": 0.4, "foreign": 0.3}
_PASSES = 3
_SHORT = 24


class Screen(nn.Module):
    """Its outputs are the labels, then the gate."""

    def __init__(self, encoder_embeddings: Tensor) -> None:
        super().__init__()
        # Starting from the encoder's embeddings, it has a fair idea of words that it never sees.
        centred = encoder_embeddings.detach() - encoder_embeddings.detach().mean(0)
        start = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -WIDTH:]
        self.embedding = nn.Embedding(len(start), WIDTH, sparse=True, _weight=start / start.std() * 0.4)
        self.dropout = nn.Dropout(0.15)
        self.filters = nn.Linear(REACH * WIDTH, FILTERS)
        self.labels = nn.Linear(2 * FILTERS, len(LABELS) + 1)
        nn.init.constant_(self.labels.bias, -3.0)

    def forward(self, tokens: Tensor) -> tuple[Tensor, None]:
        real = (tokens != 0).unsqueeze(-1)
        embedded = nn.functional.pad(self.dropout(self.embedding(tokens)) * real, (0, 0, 1, 1))
        neighbours = torch.cat([embedded[:, shift : shift + tokens.shape[1]] for shift in range(REACH)], dim=2)
        states = self.filters(neighbours).relu() * real
        return self.labels(torch.cat([states.sum(1) / real.sum(1), states.max(1).values], dim=1)), None


def screen_samples(space: Workspace, rows: pl.DataFrame) -> list[Sample]:
    """All of Jigsaw and the hate corpora with their own labels, and chat of every kind with the encoder's."""
    corpus = pl.col("corpus")
    rows = rows.with_columns(weight=1.0, spans=None)
    jigsaw = space.sampler(rows, 1).samples(rows.filter(corpus="jigsaw").with_columns(repeats=1.0))
    hate = space.sampler(rows, 2).samples(rows.filter(corpus.is_in(_HATE)).with_columns(repeats=0.5))
    share = corpus.replace_strict(_SHARE_DISTILLED, default=1.0)
    chat = rows.filter(~corpus.is_in(["jigsaw", *_HATE])).with_columns(repeats=pl.max_horizontal(share, "repeats"))
    samples = [_gated(sample) for sample in jigsaw]
    # Telling hate from a kind mention takes the encoder, so the gate opens a little for both.
    samples += [_gated(sample, least=0.2) for sample in hate]
    samples += _distilled(space, space.sampler(rows, 3).samples(chat))
    rng = np.random.default_rng(0)
    samples += _diluted(samples, [sample.tokens for sample in jigsaw if max(sample.targets) <= 0], rng)
    return [samples[index] for _ in range(_PASSES) for index in rng.permutation(len(samples))]


def _distilled(space: Workspace, samples: Sequence[Sample]) -> list[Sample]:
    if not space.distilled.exists():
        encoder = Network(space.encoder_graph.read_bytes(), batch_tokens=384)
        np.save(space.distilled, encoder.run([sample.sequence for sample in samples])[0])
    scores = sigmoid(np.load(space.distilled)).tolist()
    return [_gated(sample._replace(targets=row)) for sample, row in zip(samples, scores, strict=True)]


def _diluted(samples: Sequence[Sample], calm: Sequence[list[int]], rng: np.random.Generator) -> list[Sample]:
    """Short texts amid calm words. Only the gate is taught: it must open as it does for the text alone."""
    diluted = []
    for sample in samples:
        gate = sample.targets[-1]
        if len(sample.tokens) < _SHORT and rng.random() < (0.5 if gate == 1 else 0.03):
            around = calm[int(rng.integers(len(calm)))][: WINDOW - _SHORT]
            place = rng.choice([0, len(around), int(rng.integers(len(around) + 1))])
            tokens = around[:place] + sample.tokens + around[place:]
            diluted.append(Sample(tokens, [*[UNKNOWN] * len(LABELS), gate], None, 1.0))
    return diluted


def _gated(sample: Sample, least: float = 0.0) -> Sample:
    nearness = max(sample.targets[LABELS.index(label)] / level for label, level in NOTABLE.items())
    return sample._replace(targets=[*sample.targets, min(max(nearness**3, least), 1.0)])
