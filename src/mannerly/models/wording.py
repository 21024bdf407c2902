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
from mannerly.text.windows import WINDOW, sentence_parts, window_starts, windows

_WORTH_A_LOOK = [*map(LABELS.index, HARMS), len(LABELS)]
_TOXICITY = [index for index, label in enumerate(LABELS) if label != "scam"]
_ABUSE = [LABELS.index(label) for label in HARMS if label != "scam"]
_SETTLED = 2.5
_OUT_OF_CONTEXT = 1.0
"""Taken off the logits of a sentence read alone, since its neighbours may excuse it."""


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
        self._stops = frozenset(map(self._tokenizer.token_to_id, ".!?"))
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
        gate = self.gate if screen else -np.inf
        logits, marks = self._two_stages(sequences, gate)
        self._weigh_sentences(sequences, logits, marks, gate)
        return Scored(self._tokenizer, texts, firsts, logits, marks)

    def _two_stages(self, sequences: list[list[int]], gate: float) -> tuple[Floats, dict[int, Floats]]:
        """Logits for every sequence, and token logits for those that the encoder read."""
        quick, _ = self._screen.run(sequences)
        logits = quick[:, :-1]
        doubtful = np.flatnonzero(doubt(quick) >= gate).tolist()
        if not doubtful:
            return logits, {}
        careful, by_row = self._encoder.run([sequences[row] for row in doubtful])
        logits[doubtful] = self._blend[0] * careful + self._blend[1] * logits[doubtful] + self._blend[2]
        return logits, {doubtful[row]: token_logits for row, token_logits in by_row.items()}

    def _weigh_sentences(
        self, sequences: list[list[int]], logits: Floats, marks: dict[int, Floats], gate: float
    ) -> None:
        """Calm sentences around an abusive one dilute it, so each sentence of a doubtful window is also read alone."""
        unsettled = (row for row in marks if logits[row, _ABUSE].max() < _SETTLED)
        parts = [(row, part) for row in unsettled for part in sentence_parts(sequences[row], self._stops)]
        if not parts:
            return
        alone = [[sequences[row][0], *sequences[row][part], sequences[row][-1]] for row, part in parts]
        own_logits, own_marks = self._two_stages(alone, gate)
        for index, token_logits in sorted(own_marks.items()):
            row, part = parts[index]
            own = own_logits[index] - _OUT_OF_CONTEXT
            if own[_ABUSE].max() > max(logits[row, _ABUSE].max(), 0):
                logits[row, _TOXICITY] = np.maximum(logits[row], own)[_TOXICITY]
                marks[row][part] = np.maximum(marks[row][part], token_logits[1:-1])
