"""Trains a network, and keeps the epoch that did best on the held-out rows."""

import io
import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from mannerly.atomic import replacing
from mannerly.models.network import sigmoid
from mannerly.models.own import Files
from mannerly.text.windows import WINDOW
from mannerly.training.trainer import train
from mannerly.workbench.lesson import Knobs, Lesson
from mannerly.workbench.measures import mean_auc
from mannerly.workbench.pretrained import base_tokenizer, base_tokens
from mannerly.workbench.rows import Array

logger = logging.getLogger(__name__)

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_PATIENCE = 2
_FEW_ROWS, MANY_ROWS = 3_000, 50_000
_FEWEST_BATCHES = 60
"""In an epoch. A small file gets small batches, or it would be over before anything is learnt."""
_HALF = WINDOW // 2 + 1


class Sample(NamedTuple):
    tokens: list[int]
    row: int


def float_graph(model: nn.Module, sequences: Sequence[list[int]]) -> Files:
    names: dict[str, Any] = {"input_names": ["tokens"], "dynamic_axes": {"tokens": {1: "length"}}}
    file: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # The newer exporter fixes the length of a recurrent network.
        torch.onnx.export(model, (torch.tensor(sequences[:1], dtype=torch.int32),), file, dynamo=False, **names)
    return {"network.onnx": file.getvalue()}


@dataclass(frozen=True)
class Neural:
    build: Callable[[str, int, Knobs], nn.Module]
    """From the base's name, the number of labels and the knobs."""
    choices: Mapping[str, Sequence[float]]
    epochs: int = 4
    batch_tokens: int = 3000
    export: Callable[[Any, Sequence[list[int]]], Files] = float_graph
    precision: Callable[[], AbstractContextManager[Any]] = nullcontext

    def fit(self, lesson: Lesson, knobs: Knobs, work: Path) -> Files:
        epochs = lesson.epochs or int(self.epochs * _stretch(len(lesson.rows)))
        torch.manual_seed(lesson.seed)
        model = self.build(lesson.base, len(lesson.rows.labels), knobs).to(DEVICE)
        # A label starts at its own odds, and a rare one is made to pull at the shared layers as hard as a common one.
        yes, no = (lesson.repeats @ (lesson.weights * (lesson.rows.targets == side)) for side in (1, 0))
        model.get_parameter("labels.bias").data.copy_(torch.tensor(np.log(yes / no)))
        pull = np.sqrt(np.minimum(yes, no).max() / np.minimum(yes, no))
        samples = _samples(lesson, epochs)
        epoch_tokens = sum(len(sample.tokens) for sample in samples) // epochs
        targets = torch.tensor(np.nan_to_num(lesson.rows.targets), dtype=torch.float32, device=DEVICE)
        weights = torch.tensor(lesson.weights * pull, dtype=torch.float32, device=DEVICE)

        def loss(model: nn.Module, batch: list[Sample]) -> Tensor:
            with self.precision():
                logits, rows = _logits(model, [sample.tokens for sample in batch]), [sample.row for sample in batch]
            return binary_cross_entropy_with_logits(logits, targets[rows], weights[rows], reduction="sum")

        def goes_on(epoch: int) -> bool:
            with self.precision():
                return best.goes_on(epoch)

        best = _Best(model, lesson, work / "best.pt")
        train(
            model,
            samples,
            loss,
            work / "checkpoint.pt",
            rate=knobs["rate"],
            embedding_rate=knobs["embedding_rate"],
            batch_tokens=min(self.batch_tokens, epoch_tokens // _FEWEST_BATCHES),
            batches_per_step=2,
            epochs=epochs,
            goes_on=goes_on,
        )
        best.restore()
        graph = self.export(model.cpu().eval(), [sample.tokens for sample in samples[-300:]])
        return {**graph, "tokenizer.json": base_tokenizer(lesson.base).to_str().encode()}


def _stretch(rows: int) -> float:
    """A small file needs more passes than usual, and a large one fewer."""
    return 3 if rows <= _FEW_ROWS else 1 if rows <= MANY_ROWS else 0.5


def _samples(lesson: Lesson, epochs: int) -> list[Sample]:
    rng = np.random.default_rng(lesson.seed)
    drawn = np.concatenate([lesson.drawn(rng) for _ in range(epochs)]).tolist()
    samples = {row: Sample(_ends(lesson.base, lesson.rows.texts[row]), row) for row in set(drawn)}
    return [samples[row] for row in drawn]


def _ends(base: str, text: str) -> list[int]:
    """Its tokens. Of a text longer than a window, the start and the end."""
    tokens = base_tokens(base)(text)
    return tokens if len(tokens) <= 2 * _HALF else tokens[:_HALF] + tokens[-_HALF:]


def _logits(model: nn.Module, sequences: list[list[int]]) -> Tensor:
    longest = max(map(len, sequences))
    padded = np.array([sequence + [0] * (longest - len(sequence)) for sequence in sequences])
    logits: Tensor = model(torch.from_numpy(padded).to(DEVICE))[0]
    return logits.float()


class _Best:
    """The best epoch so far. It is kept in a file, so that it outlives an interruption."""

    def __init__(self, model: nn.Module, lesson: Lesson, path: Path) -> None:
        self._model, self._rows, self._path = model, lesson.held_out, path
        self._tokens = [_ends(lesson.base, text) for text in self._rows.texts]
        self._epoch, self._merit = 0, (-1.0, 0.0)
        if path.exists():
            self._epoch, self._merit, _ = torch.load(path, "cpu", weights_only=True)

    def goes_on(self, epoch: int) -> bool:
        self._model.eval()
        logits = self._held_out_logits()
        self._model.train()
        auc, error = mean_auc(self._rows, logits), float(np.nanmean((sigmoid(logits) - self._rows.targets) ** 2))
        logger.info("epoch %d: held-out AUC %.4f", epoch, auc)
        if (auc, -error) > self._merit:  # On a few rows, the AUC often ties.
            self._epoch, self._merit = epoch, (auc, -error)
            with replacing(self._path) as partial, partial.open("wb") as file:
                torch.save([epoch, self._merit, self._model.state_dict()], file)
        return bool(epoch - self._epoch < _PATIENCE)

    def restore(self) -> None:
        logger.info("keeping epoch %d", self._epoch)
        self._model.load_state_dict(torch.load(self._path, "cpu", weights_only=True)[2])

    @torch.no_grad()
    def _held_out_logits(self) -> Array:
        sequences, logits = self._tokens, np.empty(self._rows.targets.shape)
        order = np.argsort([*map(len, sequences)]).tolist()
        for _, group in groupby(order, lambda row: len(sequences[row])):
            alike = list(group)
            for start in range(0, len(alike), 64):
                rows = alike[start : start + 64]
                logits[rows] = _logits(self._model, [sequences[row] for row in rows]).cpu().numpy()
        return logits
