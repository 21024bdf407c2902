"""A case with its copies, and the record of what is wanted and what has been done."""

from collections.abc import Mapping
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from mannerly.store import Case, Status
from mannerly.store.store import Document
from mannerly.verdict import Action

SOURCE = "discord"


class Fate(StrEnum):
    KEPT = "kept"
    """Its channel's mode deletes nothing."""
    HELD = "held"
    """Its channel's mode deletes it once the case is clear."""
    DUE = "due"
    """A moderator asked for its deletion."""
    REMOVED = "removed"
    REFUSED = "refused"


class Copy(NamedTuple):
    place: str
    key: str
    fate: Fate


class CaseFile(NamedTuple):
    """Whoever asks for something and the job that does it write different keys of `progress`.

    | Asked                               | Done                                                       |
    | `warn:<channel>`: the message's id  | `warned:<channel>`: the warning's id, or why there is none |
    | `timeout`: until when               | `timed_out`: the last value tried, and `timeout_refused`   |
    | `appealed`: when                    | `appeal_told`                                              |
    |                                     | `alert`: its channel and id, or empty if there is none     |

    `strike` is the strike's number, and `strikes` is there while the case deserves one if it is clear.
    `reported`, `reposted`, `kicked` and `banned` record clicks.
    """

    case: Case
    copies: tuple[Copy, ...]
    progress: Document
    pending: bool = True

    @property
    def clear(self) -> bool:
        status = self.case.status
        return status is Status.CONFIRMED or (self.case.verdict.action is Action.REMOVE and not self.overturned)

    @property
    def overturned(self) -> bool:
        return self.case.status is Status.NOT_ABUSE

    @property
    def doomed(self) -> list[Copy]:
        fates = (Fate.HELD, Fate.DUE) if self.clear else ()
        return [copy for copy in self.copies if copy.fate in fates]

    @property
    def owes_strike(self) -> bool:
        return self.clear and "strikes" in self.progress and not (self.case.strike_until or self.case.erased)

    @property
    def timeout(self) -> str | None:
        return None if self.overturned else self.progress.get("timeout")

    @property
    def appeal_waits(self) -> bool:
        appealed, decided_at = self.progress.get("appealed"), self.case.decided_at
        return bool(appealed and not (decided_at and decided_at > datetime.fromisoformat(appealed)))

    def by_place(self, key: str) -> dict[str, str]:
        return {name.removeprefix(key): value for name, value in self.progress.items() if name.startswith(key)}

    def after(self, progress: Document, fates: Mapping[str, Fate]) -> "CaseFile":
        copies = tuple(copy._replace(fate=fates[copy.key]) if copy.key in fates else copy for copy in self.copies)
        return self._replace(copies=copies, progress=self.progress | progress)


def is_ahead(moment: str | None) -> bool:
    return bool(moment and datetime.fromisoformat(moment) > datetime.now(UTC))
