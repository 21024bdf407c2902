"""The front door: read, detect, decide."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import TypeVar

from mannerly.attachments import PictureSource, picture_verdicts
from mannerly.detectors.links import LinkJudge
from mannerly.detectors.own import with_own_findings
from mannerly.detectors.scams import FAINT, judge_scam
from mannerly.detectors.toxicity import MILD, REASONS, toxicity_findings
from mannerly.detectors.words import WordList
from mannerly.errors import TextTooLongError
from mannerly.labels import LABELS
from mannerly.links.parsing import find_links
from mannerly.models.model import LazyParaphraser, Model, bundled_model, bundled_paraphraser
from mannerly.models.scored import Scored
from mannerly.policy.policy import Policy, own_presets
from mannerly.rewriting.llm import LLM
from mannerly.rewriting.rewriter import Rewriter
from mannerly.rewriting.warning import warning
from mannerly.text.reader import Reader
from mannerly.text.reading import Reading
from mannerly.verdict import Action, Finding, Verdict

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
        self._model = bundled_model() if model is None else Model(Path(model))
        self._paraphraser = bundled_paraphraser if rewriter is None else LazyParaphraser(Path(rewriter))
        self._llm, self._screen = llm, screen
        self._own_presets = own_presets(None if model is None else Path(model))
        self._adopt(policy or Policy(), reader=None)

    def with_policy(self, policy: Policy) -> "Moderator":
        """A moderator with another policy, on the same copy of the models."""
        other = copy(self)
        # A reader's cache is large, and depends only on the deny words.
        other._adopt(policy, self._reader if list(policy.deny_words) == list(self.policy.deny_words) else None)
        return other

    def _adopt(self, policy: Policy, reader: Reader | None) -> None:
        if policy.own_presets != self._own_presets:
            policy = replace(policy, own_presets=self._own_presets)
        self.policy = self._bundled_policy = policy
        if self._own_presets:
            thresholds = {label: levels for label, levels in policy.thresholds.items() if label in LABELS}
            self._bundled_policy = policy = replace(policy, thresholds=thresholds, own_presets={})
        self._reader = reader or Reader(self._model.lexicon.also_hiding(policy.deny_words))
        self._allowed = WordList(policy.allow_words, self._reader)
        self._denied = WordList(policy.deny_words, self._reader)
        self._links = LinkJudge(self._model.names, self._model.lexicon, policy.allow_domains, policy.block_domains)
        self._report_from = {label: min(least, 0.5) for label, least in policy.flag_from.items()}
        self._quiet_below = min(MILD, *self._report_from.values())

    def check(self, text: str, images: Sequence[PictureSource] = ()) -> Verdict:
        """Judge a message, and any pictures (bytes or paths) that came with it."""
        if isinstance(images, bytes | str | os.PathLike):
            images = [images]
        verdict = self._check_batch([accepted(text)])[0]
        pictures = picture_verdicts(images, self.policy, lambda read: self.check(read[:MAX_CHARACTERS]))
        return reduce(Verdict.joined, pictures, verdict)

    def check_many(self, texts: Iterable[str]) -> list[Verdict]:
        """The verdict that `check` gives for each text, in order, and much faster."""
        if isinstance(texts, str):
            raise TypeError("check_many takes several texts; use check for one.")
        return [verdict for batch in batches([*map(accepted, texts)], len) for verdict in self._check_batch(batch)]

    def rewrite(self, text: str, verdict: Verdict | None = None) -> str | None:
        """The polite version: the text itself if it is polite already, and None if nothing polite is left to say.

        Pass the text's `verdict` if you have it, to save a check.
        """
        if not self._model.own:
            rewriter = Rewriter(self.check_many, self._reader, self._paraphraser, self._llm)
            return rewriter.rewrite(accepted(text), verdict or self.check(text))
        # The rewriter needs the offending words, which only the bundled model marks.
        check_many = partial(self._check_batch, bundled_only=True)
        rewriter = Rewriter(check_many, self._reader, self._paraphraser, self._llm)
        polite = rewriter.rewrite(accepted(text), check_many([text])[0])
        return None if polite is None or self.check(polite).flagged else polite

    def warning(self, name: str, text: str, verdict: Verdict) -> str:
        """A warning of at most 150 characters that names the member and the reason."""
        return warning(name, text, verdict, self.check, self._llm)

    def link_risks(self, text: str) -> list[Finding]:
        """What each link in a text looks like, the harmless ones too."""
        return self._links.findings([link for link in find_links(accepted(text)) if link.host])

    def _check_batch(self, texts: Sequence[str], *, bundled_only: bool = False) -> list[Verdict]:
        readings = seen = [*map(self._reader.read, texts)]
        if self._allowed:
            seen = [reading.edited((*span, "") for span in self._allowed.find(reading.text)) for reading in readings]
        # Spam repeats itself, so each distinct text is scored once.
        rows = {text: row for row, text in enumerate(dict.fromkeys(reading.text for reading in seen))}
        scored = self._model.wording.score(list(rows), screen=self._screen)
        scores = scored.scores.round(6).tolist()
        verdicts = [
            self._verdict(text, reading, shown, scored, row := rows[shown.text], scores[row])
            for text, reading, shown in zip(texts, readings, seen, strict=True)
        ]
        if bundled_only or not (own := self._model.own):
            return verdicts
        own_scores = [dict(zip(own.labels, row, strict=True)) for row in own.score(list(rows)).round(6).tolist()]
        return [*map(self._with_own, texts, verdicts, (own_scores[rows[shown.text]] for shown in seen))]

    def _with_own(self, text: str, bundled: Verdict, own: dict[str, float]) -> Verdict:
        scores = bundled.scores | own
        findings = with_own_findings(text, bundled.findings, own, self.policy.flag_from)
        denied = any(finding.label == "deny_word" for finding in findings)
        return Verdict(Action.REMOVE if denied else self.policy.action(scores), scores, findings, bundled.notes)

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
            scores["scam"], found = judge_scam(
                text, shown.text, scores["scam"], opened, self._links, self._model, self._report_from["scam"]
            )
            findings += found
        denied = [
            Finding("deny_word", 1.0, *reading.typed_span(*span), "is on the deny list")
            for span in self._denied.find(reading.text)
        ]
        notes = tuple(f"skipped the malformed link at {link.start} to {link.end}" for link in links if not link.host)
        action = Action.REMOVE if denied else self._bundled_policy.action(scores)
        return Verdict(action, scores, tuple(sorted(findings + denied, key=lambda finding: finding.start)), notes)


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
