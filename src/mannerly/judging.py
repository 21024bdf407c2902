"""A batch of texts under one policy: read, detect, decide."""

from collections.abc import Sequence
from dataclasses import replace

from mannerly.detectors.links import LinkJudge
from mannerly.detectors.own import with_own_findings
from mannerly.detectors.scams import FAINT, judge_scam
from mannerly.detectors.toxicity import MILD, REASONS, toxicity_findings
from mannerly.detectors.words import WordList
from mannerly.labels import LABELS
from mannerly.links.parsing import find_links
from mannerly.models.model import Model
from mannerly.models.own import OwnModel
from mannerly.models.scored import Scored
from mannerly.policy.policy import Policy
from mannerly.text.reader import Reader
from mannerly.text.reading import Reading
from mannerly.verdict import Action, Finding, Verdict


class Judge:
    """Judges by the bundled labels alone."""

    def __init__(self, model: Model, policy: Policy, previous: "Judge | None", *, screen: bool) -> None:
        """The reader and the judge of links are large, so those of `previous` are shared where the lists agree."""
        thresholds = {label: levels for label, levels in policy.thresholds.items() if label in LABELS}
        self._model, self._policy, self._screen = model, replace(policy, thresholds=thresholds, own_presets={}), screen
        if previous and list(previous._policy.deny_words) == list(policy.deny_words):
            self.reader: Reader = previous.reader
        else:
            self.reader = Reader(model.lexicon.also_hiding(policy.deny_words))
        if previous and _domains(previous._policy) == _domains(policy):
            self.links: LinkJudge = previous.links
        else:
            self.links = LinkJudge(model.names, model.lexicon, *_domains(policy))
        self._allowed = WordList(policy.allow_words, self.reader) or None
        self._denied = WordList(policy.deny_words, self.reader) or None
        self._report_from = {label: min(least, 0.5) for label, least in self._policy.flag_from.items()}
        self._quiet_below = min(MILD, *self._report_from.values())

    def shown(self, reading: Reading) -> Reading:
        """What the models see."""
        return reading.edited((*span, "") for span in self._allowed.find(reading.text)) if self._allowed else reading

    def verdicts(self, texts: Sequence[str]) -> list[Verdict]:
        readings = [*map(self.reader.read, texts)]
        seen = [*map(self.shown, readings)]
        # Spam repeats itself, so each distinct text is scored once.
        rows = {text: row for row, text in enumerate(dict.fromkeys(shown.text for shown in seen))}
        scored = self._model.wording.score(list(rows), screen=self._screen)
        scores = scored.scores.tolist()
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
            scores["scam"], found = judge_scam(
                text, shown.text, scores["scam"], opened, self.links, self._model, self._report_from["scam"]
            )
            findings += found
        denied = [
            Finding("deny_word", 1.0, *reading.typed_span(*span), "is on the deny list")
            for span in (self._denied.find(reading.text) if self._denied else ())
        ]
        notes = tuple(f"skipped the malformed link at {link.start} to {link.end}" for link in links if not link.host)
        action = Action.REMOVE if denied else self._policy.action(scores)
        return Verdict(action, scores, tuple(sorted(findings + denied, key=lambda finding: finding.start)), notes)


def _domains(policy: Policy) -> tuple[list[str], list[str]]:
    return list(policy.allow_domains), list(policy.block_domains)


class OwnJudge:
    """Lets a model from `mannerly train` decide on abuse, and keeps the rest of the bundled verdict."""

    def __init__(self, bundled: Judge, model: OwnModel, policy: Policy) -> None:
        self._bundled, self._model, self._policy = bundled, model, policy

    def verdicts(self, texts: Sequence[str]) -> list[Verdict]:
        seen = [self._bundled.shown(self._bundled.reader.read(text)).text for text in texts]
        distinct = list(dict.fromkeys(seen))
        scores = dict(zip(distinct, self._model.score(distinct).round(6).tolist(), strict=True))
        return [*map(self._verdict, texts, self._bundled.verdicts(texts), map(scores.__getitem__, seen))]

    def _verdict(self, text: str, bundled: Verdict, values: list[float]) -> Verdict:
        own = dict(zip(self._model.labels, values, strict=True))
        scores = bundled.scores | own
        findings = with_own_findings(text, bundled.findings, own, self._policy.flag_from)
        denied = any(finding.label == "deny_word" for finding in findings)
        return Verdict(Action.REMOVE if denied else self._policy.action(scores), scores, findings, bundled.notes)
