"""Findings for the labels of a model from `mannerly train`."""

from collections.abc import Iterable, Mapping
from math import inf

from mannerly.detectors.toxicity import REASONS
from mannerly.text.reading import stripped_span
from mannerly.verdict import Finding


def with_own_findings(
    text: str, bundled: Iterable[Finding], scores: Mapping[str, float], flag_from: Mapping[str, float]
) -> tuple[Finding, ...]:
    """Such a model marks no words. Of the bundled model's findings, those stay that the policy can still act on."""
    span = stripped_span(text)
    own = [
        Finding(label, score, *span, REASONS.get(label, f"reads like the messages labelled {label}"))
        for label, score in scores.items()
        if score >= flag_from[label]
    ]
    kept = [found for found in bundled if found.label not in scores and flag_from.get(found.label) != inf]
    return tuple(sorted(own + kept, key=lambda finding: finding.start))
