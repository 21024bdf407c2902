"""A model from `mannerly train`: the average of one or more members, with labels of its own."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from mannerly.labels import LABELS
from mannerly.models.folder import ModelFolder
from mannerly.models.network import Network, sigmoid
from mannerly.models.terms import TermModel
from mannerly.models.wording import WordingModel
from mannerly.text.cleaning import Cleaner
from mannerly.text.windows import windows

Files = Mapping[str, bytes]
_RUDE = 0.2


class Member(Protocol):
    def logits(self, texts: Sequence[str]) -> NDArray[Any]:
        """A row for each text, and a column for each label."""


def load_member(files: Files) -> Member:
    return TermModel(files) if "terms.npy" in files else _TokenModel(files)


def sounds_rude(wording: WordingModel, word: str) -> bool:
    return bool(wording.score([word]).scores[0, LABELS.index("toxic")] >= _RUDE)


def load_cleaner(recipe: bytes, wording: WordingModel) -> Callable[[str], str]:
    """`recipe` is a folder's `cleaning.json`."""
    cleaning = json.loads(recipe)
    if cleaning["spelling"]:
        from mannerly.text.spelling import Speller  # noqa: PLC0415 - keeps `check` quick to start

        return Cleaner(Speller(**cleaning["spelling"], sounds_rude=partial(sounds_rude, wording)))
    return Cleaner() if cleaning["classic"] else str.strip


def by_windows(
    tokenizer: Tokenizer, texts: Sequence[str], run: Callable[[list[list[int]]], NDArray[Any]]
) -> NDArray[Any]:
    """For each text, the highest logits that any of its windows has."""
    by_text = [windows(encoding.ids) for encoding in tokenizer.encode_batch_fast(texts)]
    logits = run([window for text in by_text for window in text])
    return np.maximum.reduceat(logits, np.cumsum([0, *map(len, by_text[:-1])]))


class _TokenModel:
    def __init__(self, files: Files) -> None:
        self._tokenizer = Tokenizer.from_buffer(files["tokenizer.json"])
        self._tokenizer.encode_special_tokens = True  # A typed "[SEP]" stays text.
        # Sums of floats depend on the batch's size, so only the int8 encoder takes several sequences at once.
        name, batch_tokens = ("encoder.onnx", 384) if "encoder.onnx" in files else ("network.onnx", 1)
        self._network = Network(files[name], batch_tokens)

    def logits(self, texts: Sequence[str]) -> NDArray[Any]:
        return by_windows(self._tokenizer, texts, lambda sequences: self._network.run(sequences)[0])


class OwnModel:
    def __init__(self, folder: ModelFolder, wording: WordingModel) -> None:
        self.labels: list[str] = folder["labels"]
        self._clean = load_cleaner(folder.read(folder["cleaning"]), wording)
        self._members = [
            load_member({role: folder.read(name) for role, name in member["files"].items()})
            for member in folder["members"]
        ]
        self._slopes, self._biases = np.array(folder["calibration"])

    def score(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """`texts` are as the reader gives them. One that says nothing, such as a picture's empty caption, scores 0."""
        cleaned = [*map(self._clean, texts)]
        scores = np.zeros((len(texts), len(self.labels)))
        if said := [row for row, text in enumerate(cleaned) if text]:
            logits = mean_logits(self._members, [cleaned[row] for row in said])
            scores[said] = sigmoid(self._slopes * logits + self._biases)
        return scores


def mean_logits(members: Sequence[Member], texts: Sequence[str]) -> NDArray[np.float64]:
    return np.asarray(sum(member.logits(texts).astype(np.float64) for member in members) / len(members))
