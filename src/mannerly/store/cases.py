"""A case, and how it lies in its row."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Row

from mannerly.store.cipher import Cipher
from mannerly.verdict import Action, Finding, Verdict


class Status(StrEnum):
    OPEN = "open"
    CONFIRMED = "confirmed"
    NOT_ABUSE = "not_abuse"
    ERASED = "erased"
    """Erased while it was open. A decided case keeps its status when it is erased."""


class Decision(StrEnum):
    CONFIRM = "confirm"
    NOT_ABUSE = "not_abuse"
    ERASE = "erase"


@dataclass(frozen=True, slots=True)
class Case:
    id: int
    community: str
    source: str
    status: Status
    label: str
    verdict: Verdict
    """An erased case keeps its action and scores, and has no findings."""
    created_at: datetime
    text: str | None = None
    """None once erased."""
    author: str | None = None
    author_name: str | None = None
    pictures: Sequence[str] = ()
    """Their hashes. Pictures themselves are not kept."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else the source knows, as JSON values. Encrypted and erased with the text."""
    decided_at: datetime | None = None
    decided_by: str | None = None
    strike_until: datetime | None = None
    progress: Mapping[str, Any] = field(default_factory=dict)
    """The source's record of what it has done about the case. Not encrypted, so it never holds text."""
    revision: int = 0

    @property
    def erased(self) -> bool:
        return self.text is None

    @property
    def is_about_text(self) -> bool:
        """False for what may be the innocent caption of a picture. A finding in a picture has no span."""
        return not self.pictures or any(finding.end for finding in self.verdict.findings)


def main_label(verdict: Verdict) -> str:
    """The label of the strongest finding. Mere rudeness comes last, and `other` means that nothing was found."""
    strongest = max(
        verdict.findings, key=lambda finding: (finding.label not in ("toxic", "obscene"), finding.score), default=None
    )
    return strongest.label if strongest else "other"


def new_row(
    cipher: Cipher,
    text: str,
    verdict: Verdict,
    author_name: str | None,
    pictures: Sequence[str],
    details: Mapping[str, Any],
) -> dict[str, Any]:
    # A finding's reason can name a link's host, and a name can be the abuse itself.
    content = {
        "text": text,
        "findings": [*map(astuple, verdict.findings)],
        "notes": verdict.notes,
        "author_name": author_name,
        "pictures": list(pictures),
        "details": dict(details),
    }
    return {
        "status": Status.OPEN,
        "action": verdict.action,
        "label": main_label(verdict),
        "scores": verdict.scores,
        "content": cipher.seal(content),
        "created_at": datetime.now(UTC),
    }


def read_case(cipher: Cipher, row: Row[Any]) -> Case:
    content = cipher.unseal(row.content) if row.content else {}
    findings = tuple(Finding(*finding) for finding in content.pop("findings", ()))
    return Case(
        row.id,
        row.community,
        row.source,
        Status(row.status),
        row.label,
        Verdict(Action(row.action), row.scores, findings, tuple(content.pop("notes", ()))),
        row.created_at,
        author=row.author,
        decided_at=row.decided_at,
        decided_by=row.decided_by,
        strike_until=row.strike_until,
        progress=row.progress,
        revision=row.revision,
        **content,
    )
