"""The bot's own questions to the store. Every call blocks."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, select, update

from mannerly.discord.casefile import SOURCE, CaseFile, Copy, Fate, is_ahead
from mannerly.discord.rules import STRIKE_LASTS, timeout_for
from mannerly.store import Case, Status, Store
from mannerly.store.cases import read_case
from mannerly.store.store import CHANGED, Document
from mannerly.store.tables import cases, copies

_CASE = select(cases).where(cases.c.id == bindparam("id"))
_COPIES = (
    select(copies.c.place, copies.c.message, copies.c.fate)
    .where(copies.c.case_id == bindparam("id"))
    .order_by(copies.c.message)
)
_STRIKES = (
    select(cases.c.id, cases.c.progress, cases.c.strike_until)
    .where(cases.c.community == bindparam("community"), cases.c.author == bindparam("author"))
    .where(cases.c.strike_until > bindparam("now"))
    .order_by(cases.c.strike_until)
)
_UPDATE = update(cases).where(cases.c.id == bindparam("case"))
_CHANGE = _UPDATE.values(CHANGED)


class Docket:
    def __init__(self, store: Store) -> None:
        self._database, self._cipher = store.database, store.cipher

    def read(self, community: str, case_id: int) -> CaseFile | None:
        with self._database.reading() as connection:
            file = self._read(connection, case_id)
        return file if file and file.case.community == community else None

    def about(self, message: str, author: str) -> CaseFile | None:
        """The latest case on a message, if that is its author."""
        latest = select(func.max(cases.c.id)).join(copies).where(copies.c.message == message, cases.c.author == author)
        with self._database.reading() as connection:
            return self._read(connection, connection.scalar(latest) or 0)

    def pending(self) -> list[tuple[str, int, int]]:
        """The server, id and revision of each case that is unfinished, or that some process has changed."""
        waiting = select(cases.c.community, cases.c.id, cases.c.revision).where(
            cases.c.source == SOURCE, cases.c.pending.is_(True)
        )
        with self._database.reading() as connection:
            return [(row.community, row.id, row.revision) for row in connection.execute(waiting.order_by(cases.c.id))]

    def appeals(self, community: str) -> list[Case]:
        """Confirmed cases that were appealed afterwards."""
        appealed = cases.c.status == Status.CONFIRMED, cases.c.progress["appealed"].as_string().is_not(None)
        with self._database.reading() as connection:
            rows = connection.execute(select(cases).where(cases.c.community == community, *appealed)).all()
        found = (read_case(self._cipher, row) for row in rows)
        return [case for case in found if CaseFile(case, (), dict(case.progress)).appeal_waits]

    def strikes(self, community: str, author: str) -> int:
        with self._database.reading() as connection:
            return len(_strikes(connection, community, author))

    def timeout(self, community: str, author: str) -> str | None:
        """The end of the longest timeout that the member's cases still ask for."""
        theirs = cases.c.community == community, cases.c.author == author, cases.c.status != Status.NOT_ABUSE
        with self._database.reading() as connection:
            ends = connection.scalars(select(cases.c.progress["timeout"].as_string()).where(*theirs))
            return max(filter(is_ahead, ends), default=None)

    def ask(self, case: Case, progress: Document, *, delete: bool = False) -> None:
        """Records a click."""
        with self._database.writing(case.community) as connection:
            if file := self._read(connection, case.id):
                connection.execute(_CHANGE, {"case": case.id, "progress": file.progress | progress})
                if delete:
                    standing = copies.c.case_id == case.id, copies.c.fate != Fate.REMOVED
                    connection.execute(update(copies).where(*standing).values(fate=Fate.DUE))

    def record(self, case: Case, progress: Document, fates: Mapping[str, Fate], finished: bool) -> CaseFile | None:
        """Records what was done. A finished case stays pending if it has changed since `case` was read."""
        with self._database.writing(case.community) as connection:
            row = connection.execute(_CASE, {"id": case.id}).first()
            if not row:
                return None
            pending = not finished or row.revision != case.revision
            connection.execute(_UPDATE, {"case": case.id, "progress": row.progress | progress, "pending": pending})
            for fate in set(fates.values()):
                keys = [key for key in fates if fates[key] is fate]
                connection.execute(
                    update(copies).where(copies.c.case_id == case.id, copies.c.message.in_(keys)).values(fate=fate)
                )
            if case.status is Status.NOT_ABUSE and case.author and "strike" in row.progress:
                _count_again(connection, case.community, case.author)
            return self.escalated(connection, case.id)

    def escalated(self, connection: Connection, case_id: int) -> CaseFile | None:
        """The file, with its strike if it owes one. A strike is a column of its case, so it cannot be given twice."""
        file = self._read(connection, case_id)
        if not (file and file.owes_strike and file.case.author):
            return file
        now, number = datetime.now(UTC), len(_strikes(connection, file.case.community, file.case.author)) + 1
        progress = file.progress | {"strike": number}
        if until := timeout_for(number, now):
            progress["timeout"] = max(until, progress.get("timeout") or "")
        connection.execute(_CHANGE, {"case": case_id, "progress": progress, "strike_until": now + STRIKE_LASTS})
        return self._read(connection, case_id)

    def _read(self, connection: Connection, case_id: int) -> CaseFile | None:
        if not (row := connection.execute(_CASE, {"id": case_id}).first()):
            return None
        found = (Copy(place, key, Fate(fate)) for place, key, fate in connection.execute(_COPIES, {"id": case_id}))
        return CaseFile(read_case(self._cipher, row), tuple(found), row.progress, row.pending)


def _strikes(connection: Connection, community: str, author: str) -> Sequence[Row[Any, Any, Any]]:
    """Those that still run, oldest first."""
    return connection.execute(_STRIKES, {"community": community, "author": author, "now": datetime.now(UTC)}).all()


def _count_again(connection: Connection, community: str, author: str) -> None:
    """Once a strike is lifted, the later ones move up, and their timeouts shrink. A moderator's own timeout stays."""
    for number, (case_id, progress, until) in enumerate(_strikes(connection, community, author), 1):
        if number < progress["strike"]:
            given_at = until - STRIKE_LASTS
            if progress.get("timeout") == timeout_for(progress["strike"], given_at):
                progress["timeout"] = timeout_for(number, given_at)
            connection.execute(_CHANGE, {"case": case_id, "progress": progress | {"strike": number}})
