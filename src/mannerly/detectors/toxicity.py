"""Marks the words behind a high toxicity score."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from mannerly.labels import LABELS
from mannerly.models.scored import Window
from mannerly.text.reading import Reading, Span
from mannerly.text.windows import SENTENCE
from mannerly.verdict import Finding

# The most telling label comes first.
REASONS = {
    "identity_hate": "attacks people for who they are",
    "threat": "threatens someone, or wishes them harm",
    "insult": "insults a person",
    "abuse": "is hostile to someone",
    "severe_toxic": "is very aggressive",
    "obscene": "uses swearing",
    "toxic": "uses rude language",
}
MILD = 0.2
"""From this `toxic` score, clearly marked words are reported even if no label reaches its level."""
_EXPLAINS = 0.75
_FAINT_MARK = 0.15
_NEAR_PEAK = 0.5
_PUNCTUATION = frozenset(".,;:!?")
_WORD_OR_SIGN = re.compile(r"\w+|\S")


def toxicity_findings(
    reading: Reading, windows: Iterable[Window], report_from: Mapping[str, float], mark_from: float
) -> list[Finding]:
    found = []
    for window in windows:
        scores = dict(zip(LABELS, window.scores, strict=True))
        label = next((label for label in REASONS if scores[label] >= report_from[label]), None)
        if not label and _is_mildly_rude(scores) and max(window.marks, default=0) >= mark_from:
            label = "toxic"
        if label and window.tokens:
            spans = (reading.typed_span(*span) for span in _marked(reading.text, window, mark_from))
            found += [Finding(label, scores[label], *span, REASONS[label]) for span in spans]
    return _merged(found)


def _is_mildly_rude(scores: Mapping[str, float]) -> bool:
    """Where a suspicion of hate explains the score, what is marked is a group's name, which is no rude word."""
    return scores["toxic"] >= MILD and scores["identity_hate"] < _EXPLAINS * scores["toxic"]


def _marked(text: str, window: Window, mark_from: float) -> Iterator[Span]:
    """Runs of marked words; or the sentence, where no word stands out and it is the meaning that offends."""
    pairs = zip(window.tokens, window.marks, strict=True)
    marks = [(start, 0.0 if text[start:end] in _PUNCTUATION else mark) for (start, end), mark in pairs]
    peak = max(mark for _, mark in marks)
    least = min(max(mark_from, _NEAR_PEAK * peak), peak)
    unit = _WORD_OR_SIGN if peak >= _FAINT_MARK else SENTENCE
    starts = {start for start, mark in marks if mark >= least}
    run = None
    for match in unit.finditer(text, window.tokens[0][0], window.tokens[-1][1]):
        if not starts.isdisjoint(range(*match.span())):
            run = run[0] if run else match.start(), match.end()
        elif run:
            yield run
            run = None
    if run:
        yield run


def _merged(findings: list[Finding]) -> list[Finding]:
    """Windows overlap, so two may mark the same words."""
    merged: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: finding.start):
        if merged and finding.start < merged[-1].end:
            last = merged.pop()
            stronger = max(last, finding, key=lambda finding: finding.score)
            finding = replace(stronger, start=last.start, end=max(last.end, finding.end))
        merged.append(finding)
    return merged
