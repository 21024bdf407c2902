"""A model under evaluation, whether from `mannerly train` or bundled."""

import io
from collections.abc import Sequence
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mannerly.labels import LABELS
from mannerly.models.folder import BUNDLED, ModelFolder
from mannerly.models.model import bundled_model
from mannerly.models.own import OwnModel
from mannerly.moderator import Moderator, batches
from mannerly.policy.policy import Policy, own_presets
from mannerly.text.reader import Reader
from mannerly.workbench.rows import Array

ANY = "any label"


class Answers(NamedTuple):
    """By label. `ANY` has the highest score of those that can flag, and whether the message is flagged."""

    scores: dict[str, Array]
    said: dict[str, Array]


class Contender:
    def __init__(self, name: str) -> None:
        self.name, self._path = name, BUNDLED if name == "bundled" and not Path(name).exists() else Path(name)
        self._folder = ModelFolder(self._path)
        self._own = OwnModel(self._folder) if "members" in self._folder else None
        self.labels = self._own.labels if self._own else list(LABELS)
        self.reading: dict[str, Any] = self._folder["reading"] if self._own else {}
        """The options with which its training file was read."""
        self._flag_from = Policy(own_presets=own_presets(self._path)).flag_from

    def saw(self, part: str, keys: Array) -> Array:
        """Which of these texts were among its `taught` or its `held_out` rows."""
        return np.isin(keys, np.load(io.BytesIO(self._folder.read(self._folder[part]))) if self._own else keys[:0])

    def threshold(self, label: str) -> float:
        """The default policy's, or one half for a label on which it does not act."""
        return 0.5 if self._flag_from[label] == inf else self._flag_from[label]

    def answers(self, texts: Sequence[str]) -> Answers:
        scores = dict(zip(self.labels, self._scores(texts).T, strict=True))
        said = {label: scores[label] >= self.threshold(label) for label in scores}
        acting = [label for label in scores if self._flag_from[label] < inf]
        scores[ANY], said[ANY] = (np.max([values[label] for label in acting], axis=0) for values in (scores, said))
        return Answers(scores, said)

    def _scores(self, texts: Sequence[str]) -> Array:
        if not self._own:
            return np.array([[*verdict.scores.values()] for verdict in Moderator(model=self._path).check_many(texts)])
        reader = Reader(bundled_model().lexicon)
        return np.vstack([self._own.score([reader.read(text).text for text in part]) for part in batches(texts, len)])
