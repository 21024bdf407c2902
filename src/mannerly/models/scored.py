"""What the wording model says about a batch of texts."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from mannerly.labels import LABELS
from mannerly.models.network import Floats, probability, sigmoid
from mannerly.text.reading import Span
from mannerly.text.windows import WINDOW, window_starts

_TOXICITY = [index for index, label in enumerate(LABELS) if label != "scam"]


class Window(NamedTuple):
    """One stretch of a text."""

    scores: list[float]
    tokens: list[Span]
    marks: list[float]
    """For each token, the probability that it is one of the offending words."""


class Scored:
    """The scores of a batch of texts, with the slower details on demand."""

    def __init__(
        self, tokenizer: Tokenizer, texts: Sequence[str], firsts: list[int], logits: Floats, marks: dict[int, Floats]
    ) -> None:
        self._tokenizer, self._texts, self._firsts, self._marks = tokenizer, texts, firsts, marks
        self._by_window = sigmoid(logits).round(6)
        self.scores: NDArray[np.float64] = np.maximum.reduceat(self._by_window, firsts)
        """A row for each text: the highest score that any of its windows has for each label."""
        self._sentences: dict[int, list[tuple[Scored, int, int]]] = defaultdict(list)

    def read_closely(self) -> list[int]:
        """The texts of which the encoder read some window."""
        return sorted({bisect_right(self._firsts, row) - 1 for row in self._marks})

    def include(self, index: int, alone: "Scored", sentence: int, start: int) -> None:
        """Counts a sentence that was scored alone, and starts at `start`, as one more window of a text."""
        self.scores[index, _TOXICITY] = np.maximum(self.scores[index], alone.scores[sentence])[_TOXICITY]
        self._sentences[index].append((alone, sentence, start))

    def windows(self, index: int) -> Iterator[Window]:
        offsets = self._tokenizer.encode(self._texts[index], add_special_tokens=False).offsets
        for row, start in enumerate(window_starts(len(offsets)), self._firsts[index]):
            tokens = offsets[start : start + WINDOW]
            marks = [*map(probability, self._marks[row][1:-1].tolist())] if row in self._marks else [0.0] * len(tokens)
            yield Window(self._by_window[row].tolist(), tokens, marks)
        for alone, sentence, start in self._sentences.get(index, ()):
            for window in alone.windows(sentence):
                yield window._replace(tokens=[(start + left, start + right) for left, right in window.tokens])
