"""Everything in one model folder, loaded."""

import json
from functools import cache
from pathlib import Path
from threading import Lock

from mannerly.models.folder import BUNDLED, ModelFolder
from mannerly.models.hashed import HashedModel
from mannerly.models.own import OwnModel
from mannerly.models.paraphrase import Paraphraser
from mannerly.models.wording import WordingModel
from mannerly.text.lexicon import Lexicon

_LOADING = Lock()


class Model:
    def __init__(self, path: Path) -> None:
        given = ModelFolder(path)
        # A model from `mannerly train` has only its own labels, and the bundled models do the rest.
        folder = ModelFolder(BUNDLED) if "members" in given else given
        self.lexicon = Lexicon(**json.loads(folder.read("words.json")))
        self.wording = WordingModel(folder)
        self.names = HashedModel.load(folder, "names")
        self.scam_words = HashedModel.load(folder, "scam_words")
        self.scam_weights: dict[str, float] = folder["scam"]
        self.own = None if folder is given else OwnModel(given)


def bundled_model() -> Model:
    """One copy for the whole process."""
    with _LOADING:
        return _bundled()


@cache
def _bundled() -> Model:
    return Model(BUNDLED)


class LazyParaphraser:
    """Loads the rewriter when first called."""

    def __init__(self, path: Path) -> None:
        self._load = cache(lambda: Paraphraser(ModelFolder(path)))
        self._lock = Lock()

    def __call__(self) -> Paraphraser:
        with self._lock:
            return self._load()


bundled_paraphraser = LazyParaphraser(BUNDLED / "rewriter")
