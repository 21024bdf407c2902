"""The store's front door. Every call blocks, is safe from any thread or process, and may raise `StoreError`."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, case, delete, func, insert, or_, select, update

from mannerly.settings import Settings
from mannerly.store.cases import Case, Decision, Status, new_row, read_case
from mannerly.store.cipher import unlock
from mannerly.store.database import Database
from mannerly.store.tables import cases, communities
from mannerly.verdict import Action, Verdict

Document = dict[str, Any]

CHANGED = {"revision": cases.c.revision + 1, "pending": True}
"""Tells the case's source, which may be another process, to act on it again."""
_LAST_ID = 2**31 - 1
_GRACE = timedelta(days=1)


class Store:
    """Where a method takes a `community`, it sees nothing of any other. None, for the operator, means all of them."""

    def __init__(self, settings: Settings) -> None:
        self.retention = timedelta(days=min(settings.retention_days, 36_500))
        self.database = Database(settings)
        try:
            with self.database.upgraded() as connection:
                self.cipher = unlock(connection, settings)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.database.engine.dispose()

    def add_case(
        self,
        community: str,
        source: str,
        text: str,
        verdict: Verdict,
        *,
        author: str | None = None,
        author_name: str | None = None,
        pictures: Sequence[str] = (),
        details: Mapping[str, Any] | None = None,
    ) -> Case:
        row = new_row(self.cipher, text, verdict, author_name, pictures, details or {})
        adding = insert(cases).values(community=community, source=source, author=author, **row).returning(cases)
        with self.database.writing(community) as connection:
            return read_case(self.cipher, connection.execute(adding).one())

    def case(self, community: str | None, case_id: int) -> Case | None:
        if not 0 < case_id <= _LAST_ID:
            return None
        return next(iter(self._read(select(cases).where(*_matching(community=community, id=case_id)))), None)

    def cases(
        self,
        community: str | None,
        *,
        status: Status | None = None,
        label: str | None = None,
        action: Action | None = None,
        source: str | None = None,
        author: str | None = None,
        before: int | None = None,
        limit: int = 50,
    ) -> list[Case]:
        """Newest first. For the next page, pass the id of the last case as `before`."""
        wanted = _matching(community=community, status=status, label=label, action=action, source=source, author=author)
        if before is not None:
            wanted.append(cases.c.id < max(0, min(before, _LAST_ID)))
        return self._read(select(cases).where(*wanted).order_by(cases.c.id.desc()).limit(limit))

    def counts(self, community: str | None) -> dict[tuple[Status, str], int]:
        """The number of cases for each status and label."""
        kinds = cases.c.status, cases.c.label
        counting = select(*kinds, func.count()).where(*_matching(community=community)).group_by(*kinds)
        with self.database.reading() as connection:
            return {(Status(status), label): count for status, label, count in connection.execute(counting)}

    def decided(self, community: str, limit: int) -> list[Case]:
        """The cases that can be learnt from, the latest decision first."""
        wanted = cases.c.status.in_([Status.CONFIRMED, Status.NOT_ABUSE]), cases.c.content.is_not(None)
        newest = select(cases).where(cases.c.community == community, *wanted).order_by(cases.c.decided_at.desc())
        return self._read(newest.limit(limit))

    def decide(self, community: str | None, case_id: int, decision: Decision, by: str | None = None) -> Case | None:
        """The case as it then stands, or None if there is none. A later decision replaces an earlier one."""
        if not (found := self.case(community, case_id)):
            return None
        this = cases.c.id == case_id
        if decision == Decision.ERASE:
            self._erase(found.community, this)
            self.database.scrub()
        else:
            values: Document = {"status": Status.CONFIRMED, "decided_at": datetime.now(UTC), "decided_by": by}
            if decision == Decision.NOT_ABUSE:
                values |= {"status": Status.NOT_ABUSE, "strike_until": None}
            with self.database.writing(found.community) as connection:
                connection.execute(update(cases).where(this).values(values | CHANGED))
                _revise(connection, found.community)
        return self.case(community, case_id)

    def forget(self, community: str, author: str) -> int:
        """Erases every case of an author, and says how many held text. A strike stays until it expires."""
        count = self._erase(community, cases.c.author == author)
        self.database.scrub()
        return count

    def expire(self, now: datetime | None = None) -> None:
        """Removes what is past its time. A service calls this at start and then every few minutes."""
        now = now or datetime.now(UTC)
        old = cases.c.created_at < now - self.retention
        unstruck = or_(cases.c.strike_until.is_(None), cases.c.strike_until <= now)
        with self.database.reading() as connection:
            due = select(cases.c.community).where(old, cases.c.content.is_not(None))
            affected = connection.scalars(due.distinct()).all()
        for community in affected:
            self._erase(community, old)
        # The bot gets a day to take the text out of its alerts too.
        done = or_(~cases.c.pending, cases.c.source != "discord", cases.c.created_at < now - self.retention - _GRACE)
        with self.database.writing("") as connection:
            connection.execute(delete(cases).where(old, unstruck, done))
            lapsed = cases.c.content.is_(None), cases.c.author.is_not(None), unstruck, ~cases.c.pending
            connection.execute(update(cases).where(*lapsed).values(author=None, strike_until=None))
        self.database.scrub()  # Also catches up on any earlier scrub that a long reader held off.

    def settings(self, community: str) -> Document:
        with self.database.reading() as connection:
            return _settings(connection, community)

    def change_settings(self, community: str, change: Callable[[Document], Document]) -> Document:
        """Replaces the settings by `change` of them, in one transaction. If `change` raises, nothing changes."""
        with self.database.writing(community) as connection:
            settings = change(_settings(connection, community))
            _revise(connection, community, settings=settings)
        return settings

    def revisions(self, community: str | None = None) -> dict[str, int]:
        """A number for each community, which rises whenever its settings or its decisions change."""
        wanted = [] if community is None else [communities.c.id == community]
        with self.database.reading() as connection:
            rows = connection.execute(select(communities.c.id, communities.c.revision).where(*wanted))
            return {row.id: row.revision for row in rows}

    def communities(self) -> list[str]:
        """Those that have cases or settings."""
        with self.database.reading() as connection:
            return sorted(connection.scalars(select(communities.c.id).union(select(cases.c.community))))

    def _read(self, query: Select[Any]) -> list[Case]:
        with self.database.reading() as connection:
            return [read_case(self.cipher, row) for row in connection.execute(query)]

    def _erase(self, community: str, which: ColumnElement[bool]) -> int:
        bare = {
            "content": None,
            "author": case((cases.c.strike_until > datetime.now(UTC), cases.c.author)),
            "status": case((cases.c.status == Status.OPEN, Status.ERASED.value), else_=cases.c.status),
        }
        erasing = update(cases).where(cases.c.community == community, which, cases.c.content.is_not(None))
        with self.database.writing(community) as connection:
            if count := connection.execute(erasing.values(bare | CHANGED)).rowcount:
                _revise(connection, community)
        return count


def _matching(**values: object) -> list[ColumnElement[bool]]:
    return [cases.c[name] == value for name, value in values.items() if value is not None]


def _settings(connection: Connection, community: str) -> Document:
    return connection.scalar(select(communities.c.settings).where(communities.c.id == community)) or {}


def _revise(connection: Connection, community: str, **values: Document) -> None:
    revising = update(communities).where(communities.c.id == community)
    if not connection.execute(revising.values(revision=communities.c.revision + 1, **values)).rowcount:
        connection.execute(insert(communities).values({"id": community, "revision": 1, "settings": {}, **values}))
