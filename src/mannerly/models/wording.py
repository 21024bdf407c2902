"""The two-stage model of wording: a screen clears the plainly harmless, and an encoder judges the rest."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from mannerly.labels import HARMS, LABELS
from mannerly.models.folder import ModelFolder
from mannerly.models.network import Floats, Network
from mannerly.models.scored import Scored
from mannerly.text.windows import surrounded_sentences, windows

_WORTH_A_LOOK = [*map(LABELS.index, HARMS), len(LABELS)]
_ABUSE = [LABELS.index(label) for label in HARMS if label != "scam"]
_SETTLED = 0.92
_STRICTER = 1.8
"""Added to the gate for a sentence read alone, which counts only if it is clearly abusive."""
_OUT_OF_CONTEXT = 1.0
"""Taken off the logits of a sentence read alone, since its neighbours may excuse it."""


def doubt(screen_logits: Floats) -> Floats:
    """The highest of the screen's logits for a harm and for its gate, which is its last output."""
    return np.asarray(screen_logits[:, _WORTH_A_LOOK].max(axis=1))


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
        """Calm sentences around an abusive one dilute it, so those of a doubtful text are also read alone."""
        gate = self.gate if screen else -np.inf
        scored = self._two_stages(texts, gate)
        whole = {index: scored.scores[index, _ABUSE].max() for index in scored.read_closely()}
        parts = [(at, part) for at in whole if whole[at] < _SETTLED for part in surrounded_sentences(texts[at])]
        if parts:
            alone = self._two_stages([part[0] for _, part in parts], gate + _STRICTER, _OUT_OF_CONTEXT)
            for sentence in alone.read_closely():
                index, part = parts[sentence]
                if alone.scores[sentence, _ABUSE].max() > max(whole[index], 0.5):
                    scored.include(index, alone, sentence, part.start())
        return scored

    def _two_stages(self, texts: Sequence[str], gate: float, discount: float = 0.0) -> Scored:
        sequences: list[list[int]] = []
        firsts = []
        for encoding in self._tokenizer.encode_batch_fast(texts):
            firsts.append(len(sequences))
            sequences += windows(encoding.ids)
        quick, _ = self._screen.run(sequences)
        logits = quick[:, :-1]
        doubtful = np.flatnonzero(doubt(quick) >= gate).tolist()
        marks: dict[int, Floats] = {}
        if doubtful:
            careful, by_row = self._encoder.run([sequences[row] for row in doubtful])
            logits[doubtful] = self._blend[0] * careful + self._blend[1] * logits[doubtful] + self._blend[2] - discount
            marks = {doubtful[row]: token_logits for row, token_logits in by_row.items()}
        return Scored(self._tokenizer, texts, firsts, logits, marks)
