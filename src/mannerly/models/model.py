"""Everything in one model folder, loaded."""

import io
import json
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np

from mannerly.models.folder import BUNDLED, ModelFolder
from mannerly.models.names import NameModel
from mannerly.models.wording import WordingModel
from mannerly.text.lexicon import Lexicon

_LOADING = Lock()


class Model:
    def __init__(self, path: Path) -> None:
        folder = ModelFolder(path)
        self.lexicon = Lexicon(**json.loads(folder.read("words.json")))
        self.wording = WordingModel(folder)
        self.names = NameModel(np.load(io.BytesIO(folder.read("names.npy"))), self.lexicon, **folder["names"])
        self.scam_weights: dict[str, float] = folder["scam"]


def bundled_model() -> Model:
    """One copy for the whole process."""
    with _LOADING:
        return _bundled()


@cache
def _bundled() -> Model:
    return Model(BUNDLED)
