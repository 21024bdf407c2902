"""What a check returns."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any


class Action(StrEnum):
    ALLOW = "allow"
    REVIEW = "review"
    REMOVE = "remove"

    def reaches(self, other: "Action") -> bool:
        """Whether this action is at least as severe as `other`."""
        return self is other or self is Action.REMOVE or other is Action.ALLOW


@dataclass(frozen=True, slots=True)
class Finding:
    """One piece of evidence. `text[start:end]` is the part of the typed text that it concerns."""

    label: str
    score: float
    start: int
    end: int
    reason: str


@dataclass(frozen=True, slots=True)
class Verdict:
    action: Action
    scores: dict[str, float]
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    """What could not be checked, such as a malformed link or a broken picture."""

    @property
    def flagged(self) -> bool:
        return self.action is not Action.ALLOW

    def joined(self, other: "Verdict") -> "Verdict":
        """The verdict on a message that holds both parts."""
        return Verdict(
            self.action if self.action.reaches(other.action) else other.action,
            self.scores | {label: max(score, self.scores.get(label, 0.0)) for label, score in other.scores.items()},
            self.findings + other.findings,
            self.notes + other.notes,
        )

    def to_dict(self) -> dict[str, Any]:
        """The verdict as JSON values."""
        verdict = {"action": self.action.value, "scores": self.scores, "findings": [*map(asdict, self.findings)]}
        return {**verdict, "notes": list(self.notes)} if self.notes else verdict
