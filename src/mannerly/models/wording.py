"""The two-stage model of wording: a screen clears the plainly harmless, and an encoder judges the rest."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from mannerly.labels import HARMS, LABELS
from mannerly.models.folder import ModelFolder
from mannerly.models.network import Floats, Network, sigmoid
from mannerly.text.reading import Span
from mannerly.text.windows import WINDOW, window_starts, windows

_WORTH_A_LOOK = [*map(LABELS.index, HARMS), len(LABELS)]


def doubt(screen_logits: Floats) -> Floats:
    """The highest of the screen's logits for a harm and for its gate, which is its last output."""
    return np.asarray(screen_logits[:, _WORTH_A_LOOK].max(axis=1))


class Window(NamedTuple):
    """One stretch of a text."""

    scores: NDArray[np.float64]
    tokens: list[Span]
    marks: NDArray[np.float64]
    """For each token, the probability that it is one of the offending words."""


class Scored:
    """The scores of a batch of texts, with the slower details on demand."""

    def __init__(
        self, tokenizer: Tokenizer, texts: Sequence[str], firsts: list[int], logits: Floats, marks: dict[int, Floats]
    ) -> None:
        self._tokenizer, self._texts, self._firsts, self._marks = tokenizer, texts, firsts, marks
        self._by_window = sigmoid(logits)
        self.scores: NDArray[np.float64] = np.maximum.reduceat(self._by_window, firsts)
        """A row for each text: the highest score that any of its windows has for each label."""

    def windows(self, index: int) -> Iterator[Window]:
        offsets = self._tokenizer.encode(self._texts[index], add_special_tokens=False).offsets
        for row, start in enumerate(window_starts(len(offsets)), self._firsts[index]):
            tokens = offsets[start : start + WINDOW]
            marks = sigmoid(self._marks[row][1:-1]) if row in self._marks else np.zeros(len(tokens))
            yield Window(self._by_window[row], tokens, marks)


class WordingModel:
    def __init__(self, folder: ModelFolder) -> None:
        self._tokenizer = Tokenizer.from_buffer(folder.read("tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # A typed "[SEP]" stays text.
        self._screen = Network(folder.read("screen.onnx"), batch_tokens=8192)
        self._encoder = Network(folder.read("encoder.onnx"), batch_tokens=384)
        self._blend = np.array(folder["blend"], np.float32)
        self.gate: float = folder["thresholds"]["gate"]
        self.mark: float = folder["thresholds"]["mark"]

    def score(self, texts: Sequence[str], *, screen: bool = True) -> Scored:
        sequences: list[list[int]] = []
        firsts = []
        for encoding in self._tokenizer.encode_batch_fast(texts):
            firsts.append(len(sequences))
            sequences += windows(encoding.ids)
        quick, _ = self._screen.run(sequences)
        logits = quick[:, :-1]
        doubtful = np.flatnonzero(doubt(quick) >= (self.gate if screen else -np.inf)).tolist()
        marks: dict[int, Floats] = {}
        if doubtful:
            careful, by_row = self._encoder.run([sequences[row] for row in doubtful])
            logits[doubtful] = self._blend[0] * careful + self._blend[1] * logits[doubtful] + self._blend[2]
            marks = {doubtful[row]: token_logits for row, token_logits in by_row.items()}
        return Scored(self._tokenizer, texts, firsts, logits, marks)
