"""The front door."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import TypeVar

from mannerly.attachments import PictureSource, picture_verdicts
from mannerly.errors import TextTooLongError
from mannerly.judging import Judge, OwnJudge
from mannerly.links.parsing import find_links
from mannerly.models.folder import ModelFolder
from mannerly.models.model import LazyParaphraser, Model, bundled_model, bundled_paraphraser
from mannerly.policy.policy import Policy, own_presets
from mannerly.rewriting.llm import LLM
from mannerly.rewriting.rewriter import Rewriter
from mannerly.rewriting.warning import warning
from mannerly.verdict import Finding, Verdict

MAX_CHARACTERS = 100_000

BATCH_TEXTS = 16_384
_BATCH_CHARACTERS = 2_000_000
_Item = TypeVar("_Item")


class Moderator:
    """Checks messages, offline. One instance can serve many threads.

    `model` and `rewriter` are model folders to use in place of the bundled ones. `screen=False` sends every message
    to the encoder, which is many times slower and is meant for measuring the screen.
    """

    def __init__(
        self,
        policy: Policy | None = None,
        *,
        model: str | os.PathLike[str] | None = None,
        rewriter: str | os.PathLike[str] | None = None,
        llm: LLM | None = None,
        screen: bool = True,
    ) -> None:
        if isinstance(policy, str):
            raise TypeError(f"A preset goes in a policy: Moderator(Policy({policy!r})).")
        if rewriter is not None:
            ModelFolder(Path(rewriter))  # A wrong path must fail now, not at the first rude text.
        self._model = bundled_model() if model is None else Model(Path(model))
        self._paraphraser = bundled_paraphraser if rewriter is None else LazyParaphraser(Path(rewriter))
        self._llm, self._screen = llm, screen
        self._own_presets = own_presets(None if model is None else Path(model))
        self._adopt(policy or Policy(), previous=None)

    def with_policy(self, policy: Policy) -> "Moderator":
        """A moderator with another policy, on the same copy of the models."""
        other = copy(self)
        other._adopt(policy, self._bundled)
        return other

    def _adopt(self, policy: Policy, previous: Judge | None) -> None:
        if policy.own_presets != self._own_presets:
            policy = replace(policy, own_presets=self._own_presets)
        self.policy = policy
        self._bundled = Judge(self._model, policy, previous, screen=self._screen)
        self._judge = OwnJudge(self._bundled, self._model.own, policy) if self._model.own else self._bundled

    def check(self, text: str, images: Sequence[PictureSource] = ()) -> Verdict:
        """Judge a message, and any pictures (bytes or paths) that came with it."""
        if isinstance(images, bytes | str | os.PathLike):
            images = [images]
        verdict = self._judge.verdicts([accepted(text)])[0]
        pictures = picture_verdicts(images, self.policy, lambda read: self.check(read[:MAX_CHARACTERS]))
        return reduce(Verdict.joined, pictures, verdict)

    def check_many(self, texts: Iterable[str]) -> list[Verdict]:
        """The verdict that `check` gives for each text, in order, and much faster."""
        if isinstance(texts, str):
            raise TypeError("check_many takes several texts; use check for one.")
        return [verdict for batch in batches([*map(accepted, texts)], len) for verdict in self._judge.verdicts(batch)]

    def rewrite(self, text: str, verdict: Verdict | None = None) -> str | None:
        """The polite version: the text itself if it is polite already, and None if nothing polite is left to say.

        Pass the text's `verdict` if you have it, to save a check.
        """
        text, bundled = accepted(text), self._bundled
        if verdict is None or self._model.own:  # Only the bundled model marks the offending words.
            [verdict] = bundled.verdicts([text])
        polite = Rewriter(bundled.verdicts, bundled.reader, self._paraphraser, self._llm).rewrite(text, verdict)
        return None if polite and self._model.own and self.check(polite).flagged else polite

    def warning(self, name: str, text: str, verdict: Verdict) -> str:
        """A warning of at most 150 characters that names the member and the reason."""
        return warning(name, text, verdict, self.check, self._llm)

    def link_risks(self, text: str) -> list[Finding]:
        """What each link in a text looks like, the harmless ones too."""
        return self._bundled.links.findings([link for link in find_links(accepted(text)) if link.host])


def accepted(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"A text must be a str, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise TextTooLongError(f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    return text


def batches(items: Iterable[_Item], size_of: Callable[[_Item], int], most: int = BATCH_TEXTS) -> Iterator[list[_Item]]:
    """Batches small enough that working memory does not grow with the input."""
    batch, characters = [], 0
    for item in items:
        batch.append(item)
        characters += size_of(item)
        if len(batch) == most or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
