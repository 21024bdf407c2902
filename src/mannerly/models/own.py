"""A model from `mannerly train`: the average of one or more members, with labels of its own."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from mannerly.models.folder import ModelFolder
from mannerly.models.network import Network, sigmoid
from mannerly.models.terms import TermModel
from mannerly.text.chunks import ByChunk
from mannerly.text.cleaning import Cleaner
from mannerly.text.windows import windows

Files = Mapping[str, bytes]


class Member(Protocol):
    def logits(self, texts: Sequence[str]) -> NDArray[Any]:
        """A row for each text, and a column for each label."""


def load_member(files: Files) -> Member:
    return TermModel(files) if "terms.npy" in files else _TokenModel(files)


def load_cleaner(recipe: bytes) -> Callable[[str], str]:
    """`recipe` is a folder's `cleaning.json`."""
    cleaning = json.loads(recipe)
    if cleaning["spelling"]:
        from mannerly.text.spelling import Speller  # noqa: PLC0415 - keeps `check` quick to start

        return Cleaner(Speller(**cleaning["spelling"]))
    return Cleaner() if cleaning["classic"] else str.strip


def token_reader(tokenizer: Tokenizer) -> Callable[[str], list[int]]:
    """A BERT's tokens never cross a space, so this gives what `encode` would, several times sooner."""
    tokenizer.encode_special_tokens = True  # A typed "[SEP]" stays text.
    opening, closing = tokenizer.encode("").ids
    pieces = ByChunk(lambda chunk: tokenizer.encode(chunk, add_special_tokens=False).ids)
    return lambda text: [opening, *pieces(text), closing]


class _TokenModel:
    def __init__(self, files: Files) -> None:
        self._tokens = token_reader(Tokenizer.from_buffer(files["tokenizer.json"]))
        self._is_encoder = "encoder.onnx" in files
        # Sums of floats depend on the batch's size, so only the int8 encoder takes several sequences at once.
        self._network = Network(files["encoder.onnx"], 384) if self._is_encoder else Network(files["network.onnx"], 1)

    def logits(self, texts: Sequence[str]) -> NDArray[Any]:
        """A word network reads a text whole. The encoder gives the highest logits that any of its windows has."""
        by_text = [windows(tokens) if self._is_encoder else [tokens] for tokens in map(self._tokens, texts)]
        return self._network.highest(by_text)


class OwnModel:
    def __init__(self, folder: ModelFolder) -> None:
        self.labels: list[str] = folder["labels"]
        self._clean = load_cleaner(folder.read(folder["cleaning"]))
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
