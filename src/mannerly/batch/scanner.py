"""All that decides a verdict, in a form that can be sent to another process. It saves verdicts, for resuming."""

import gzip
import hashlib
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from mannerly.atomic import replacing
from mannerly.batch.results import verdicts_on
from mannerly.models.folder import MANIFEST, ModelFolder
from mannerly.moderator import Moderator
from mannerly.policy.policy import Policy
from mannerly.rewriting.llm import LLM

ONE_THREAD = {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
"""The environment of a worker, which has one core."""
_PACKAGE = Path(__file__).parents[1]
_NO_SAY_IN_VERDICTS = {"cli", "discord", "server", "store", "training", "workbench"}


@dataclass(frozen=True)
class Scanner:
    policy: Policy
    model: Path | None = None
    rewrite: bool = False
    rewriter: Path | None = None
    llm: partial[LLM] | None = None

    def verdicts(self, texts: list[str], saved_in: Path | None) -> tuple[list[str], int]:
        """The verdicts, and how many of them an earlier run had saved.

        A batch is saved under a hash of its texts and of all that judged them, so stale work is never found.
        """
        if not (saved_in and texts):
            return verdicts_on(texts, self._moderator, self.rewrite), 0
        saved = saved_in / hashlib.sha256(json.dumps([self.fingerprint, texts]).encode()).hexdigest()
        with suppress(OSError, EOFError, zlib.error, ValueError):  # Not saved, or cut short by a power failure.
            return json.loads(gzip.decompress(saved.read_bytes())), len(texts)
        verdicts = verdicts_on(texts, self._moderator, self.rewrite)
        saved_in.mkdir(0o700, exist_ok=True)
        with replacing(saved) as unfinished:
            unfinished.write_bytes(gzip.compress(json.dumps(verdicts).encode(), 1))
        return verdicts, 0

    @cached_property
    def fingerprint(self) -> str:
        """Of the options, the models and the code. A version number would miss an install from git."""
        models = [ModelFolder(path)["checksum"] for path in (self.model, self.rewriter) if path]
        digest = hashlib.sha256(ascii([self.policy, models, self.rewrite, self.llm and self.llm.args]).encode())
        for path in sorted(path for pattern in ("*.py", "*.toml", MANIFEST) for path in _PACKAGE.rglob(pattern)):
            if path.relative_to(_PACKAGE).parts[0] not in _NO_SAY_IN_VERDICTS:
                digest.update(path.read_bytes())
        return digest.hexdigest()

    @cached_property
    def _moderator(self) -> Moderator:
        return Moderator(self.policy, model=self.model, rewriter=self.rewriter, llm=self.llm() if self.llm else None)

    def __getstate__(self) -> dict[str, object]:
        """Each process loads the models, and takes their fingerprint, for itself."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}
