"""A sequence-to-sequence model, and a search through its rewordings of a sentence."""

import heapq
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from mannerly.models.folder import ModelFolder
from mannerly.models.network import Floats, cores, session

START, END, UNKNOWN = 0, 1, 2

_MOST_THREADS = 4
_RIVALS = 3
_UNLIKELY = 7.0
"""Rewordings whose log-probability is this far under the best one's are not offered."""
_AHEAD = 16
_MOST_ADDED = 10
_MOST_TOKENS = 120
_MOST_RUNS = 40
"""Of the decoder, for one text. On nonsense it may never come to an end, and each try leaves more forks."""


class Paraphraser:
    def __init__(self, folder: ModelFolder) -> None:
        self._tokenizer = Tokenizer.from_buffer(folder.read("tokenizer.json"))
        graphs = map(folder.read, ("decoder.onnx", "encoder.onnx"))
        self._decoder, self._encoder = (session(graph, min(cores(), _MOST_THREADS)) for graph in graphs)

    def knows(self, word: str) -> bool:
        return UNKNOWN not in self._tokenizer.encode(word).ids

    def rewordings(self, text: str) -> Iterator[str]:
        """The greedy one, then those that leave an earlier one at the choice that was least certain."""
        source = [*self._tokenizer.encode(text).ids, END]
        if len(source) > _MOST_TOKENS:
            return
        memory = self._encoder.run(None, {"source": np.array([source])})[0]
        forks: list[tuple[float, list[int]]] = [(0.0, [])]
        runs = 0
        while forks:
            regret, tokens = heapq.heappop(forks)
            while tokens[-1:] != [END] and len(tokens) < len(source) + _MOST_ADDED:
                if (runs := runs + 1) > _MOST_RUNS:
                    return
                for best, rivals in self._choices(memory, source, tokens):
                    for loss, rival in rivals:
                        if regret + loss < _UNLIKELY:
                            heapq.heappush(forks, (regret + loss, [*tokens, rival]))
                    tokens = [*tokens, best]
            if tokens[-1] == END:
                yield self._tokenizer.decode(tokens[:-1])

    def _choices(
        self, memory: Floats, source: list[int], tokens: list[int]
    ) -> Iterator[tuple[int, list[tuple[float, int]]]]:
        """The next tokens, each with its rivals. A rewrite mostly copies, so one run checks many copied tokens."""
        guess = _continuation(source, tokens)[:_AHEAD]
        inputs = {"memory": memory, "prefix": np.array([[START, *tokens, *guess[:-1]]])}
        logits: NDArray[np.float32] = self._decoder.run(None, inputs)[0][0, len(tokens) :]
        logits[:, [START, UNKNOWN]] = -np.inf
        for row, guessed in zip(logits, guess, strict=True):
            likeliest = np.argpartition(-row, _RIVALS)[: _RIVALS + 1].tolist()
            best, *rivals = sorted(likeliest, key=lambda token: -row[token])
            yield best, [(float(row[best] - row[rival]), rival) for rival in rivals]
            if best != guessed:
                return


def _continuation(source: list[int], tokens: list[int]) -> list[int]:
    """What follows in `source` after the stretch that best matches the end of `tokens`."""
    for length in (3, 2, 1):
        ending = tokens[-length:]
        places = [at for at in range(len(ending), len(source)) if source[at - len(ending) : at] == ending]
        if places:
            return source[min(places, key=lambda at: abs(at - len(tokens))) :]
    return [END]
