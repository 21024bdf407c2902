"""The front door: read, detect, decide."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import TypeVar

from mannerly.detectors.links import LinkJudge
from mannerly.detectors.scams import FAINT, judge_scam, sober_wording
from mannerly.detectors.toxicity import MILD, REASONS, toxicity_findings
from mannerly.detectors.words import WordList
from mannerly.errors import PictureError, TextTooLongError
from mannerly.labels import LABELS
from mannerly.links.parsing import find_links
from mannerly.models.model import Model, bundled_model
from mannerly.models.wording import Scored
from mannerly.policy.policy import Policy
from mannerly.text.reader import Reader
from mannerly.text.reading import Reading
from mannerly.verdict import Action, Finding, Verdict

MAX_CHARACTERS = 100_000
MAX_PICTURES = 10
PictureSource = bytes | str | os.PathLike[str]

_BATCH_TEXTS = 16_384
_BATCH_CHARACTERS = 2_000_000
_Item = TypeVar("_Item")


class Moderator:
    """Checks messages, offline. One instance can serve many threads.

    `model` is a model folder to use in place of the bundled one. `screen=False` sends every message to the encoder,
    which is many times slower and is meant for measuring the screen.
    """

    def __init__(
        self, policy: Policy | None = None, *, model: str | os.PathLike[str] | None = None, screen: bool = True
    ) -> None:
        self._model = bundled_model() if model is None else Model(Path(model))
        self._screen = screen
        self._adopt(policy or Policy())

    def with_policy(self, policy: Policy) -> "Moderator":
        """A moderator with another policy, on the same copy of the models."""
        other = copy(self)
        other._adopt(policy)
        return other

    def _adopt(self, policy: Policy) -> None:
        self.policy = policy
        self._reader = Reader(self._model.lexicon.also_hiding(policy.deny_words))
        self._allowed = WordList(policy.allow_words, self._reader)
        self._denied = WordList(policy.deny_words, self._reader)
        self._links = LinkJudge(self._model.names, policy.allow_domains, policy.block_domains)
        self._report_from = {label: min(least, 0.5) for label, least in policy.flag_from.items()}
        self._quiet_below = min(MILD, *self._report_from.values())

    def check(self, text: str, images: Sequence[PictureSource] = ()) -> Verdict:
        """Judge a message, and any pictures (bytes or paths) that came with it."""
        if isinstance(images, bytes | str | os.PathLike):
            images = [images]
        verdict = self._check_batch([accepted(text)])[0]
        return reduce(Verdict.joined, self._check_pictures(images), verdict)

    def check_many(self, texts: Iterable[str]) -> list[Verdict]:
        """The verdict that `check` gives for each text, in order, and much faster."""
        if isinstance(texts, str):
            raise TypeError("check_many takes several texts; use check for one.")
        return [verdict for batch in batches([*map(accepted, texts)], len) for verdict in self._check_batch(batch)]

    def _check_batch(self, texts: list[str]) -> list[Verdict]:
        readings = seen = [*map(self._reader.read, texts)]
        if self._allowed:
            seen = [reading.edited((*span, "") for span in self._allowed.find(reading.text)) for reading in readings]
        # Spam repeats itself, so each distinct text is scored once.
        rows = {text: row for row, text in enumerate(dict.fromkeys(reading.text for reading in seen))}
        scored = self._model.wording.score(list(rows), screen=self._screen)
        scores = scored.scores.round(6).tolist()
        return [
            self._verdict(text, reading, shown, scored, row := rows[shown.text], scores[row])
            for text, reading, shown in zip(texts, readings, seen, strict=True)
        ]

    def _verdict(
        self, text: str, reading: Reading, shown: Reading, scored: Scored, row: int, values: list[float]
    ) -> Verdict:
        scores = dict(zip(LABELS, values, strict=True))
        links = find_links(text)
        if not (links or self._denied or scores["scam"] >= FAINT or max(values) >= self._quiet_below):
            return Verdict(Action.ALLOW, scores)
        findings = []
        if scores["toxic"] >= MILD or any(scores[label] >= self._report_from[label] for label in REASONS):
            findings += toxicity_findings(shown, scored.windows(row), self._report_from, self._model.wording.mark)
        if links or scores["scam"] >= min(FAINT, self._quiet_below):
            opened = [link for link in links if link.host]
            weights, report_from = self._model.scam_weights, self._report_from["scam"]
            wording = sober_wording(shown.text, scores["scam"], self._model.wording)
            scores["scam"], found = judge_scam(text, wording, opened, self._links, weights, report_from)
            findings += found
        denied = [
            Finding("deny_word", 1.0, *reading.typed_span(*span), "is on the deny list")
            for span in self._denied.find(reading.text)
        ]
        notes = tuple(f"skipped the malformed link at {link.start} to {link.end}" for link in links if not link.host)
        action = Action.REMOVE if denied else self.policy.action(scores)
        return Verdict(action, scores, tuple(sorted(findings + denied, key=lambda finding: finding.start)), notes)

    def _check_pictures(self, images: Sequence[PictureSource]) -> Iterator[Verdict]:
        for number, source in enumerate(images, 1):
            try:
                if number > MAX_PICTURES:
                    raise PictureError(f"a message may have {MAX_PICTURES} pictures at most")
                verdicts = self._check_picture(source)
            except PictureError as error:
                yield Verdict(Action.ALLOW, {}, notes=(f"skipped picture {number}: {error}",))
                continue
            for part, verdict in verdicts:
                findings = tuple(
                    replace(finding, start=0, end=0, reason=f"{finding.reason} (picture {number}{part})")
                    for finding in verdict.findings
                )
                yield replace(verdict, findings=tuple(dict.fromkeys(findings)), notes=())

    def _check_picture(self, source: PictureSource) -> list[tuple[str, Verdict]]:
        from mannerly.detectors.pictures import Picture  # noqa: PLC0415 - an extra

        picture = Picture(source)
        if picture.is_among(self.policy.scam_pictures):
            scores = dict.fromkeys(LABELS, 0.0) | {"scam": 1.0}
            finding = Finding("scam", 1.0, 0, 0, "matches a confirmed scam")
            return [("", Verdict(self.policy.action(scores), scores, (finding,)))]
        # A QR code is the link of the text around it, so the two are judged together.
        codes = picture.codes()
        text = "\n".join([*codes, picture.text()])[:MAX_CHARACTERS]
        return [(", with a QR code" if codes else "", self.check(text))]


def picture_hash(image: PictureSource) -> str:
    """A hash that survives rescaling and recompression, for `Policy.scam_pictures`."""
    from mannerly.detectors.pictures import Picture  # noqa: PLC0415 - an extra

    return Picture(image).hash


def accepted(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"A text must be a str, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise TextTooLongError(f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    return text


def batches(items: Iterable[_Item], size_of: Callable[[_Item], int]) -> Iterator[list[_Item]]:
    """Batches small enough that working memory does not grow with the input."""
    batch, characters = [], 0
    for item in items:
        batch.append(item)
        characters += size_of(item)
        if len(batch) == _BATCH_TEXTS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
