"""Counts for the console: cases by day and label, moderators' decisions, and requests that went unmoderated."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from sqlalchemy import delete, func, insert, select, update

from mannerly.store.cases import Status
from mannerly.store.store import Store
from mannerly.store.tables import cases, skips
from mannerly.verdict import Action


@dataclass
class Tally:
    cases: int = 0
    open: int = 0
    upheld: int = 0
    overturned: int = 0
    """Flagged by Mannerly, and cleared by a moderator."""
    missed: int = 0
    """Allowed by Mannerly, reported, and confirmed by a moderator."""


@dataclass
class Overview:
    days: dict[str, dict[str, int]]
    """Cases for each day in UTC, by label."""
    labels: dict[str, Tally]
    skipped: dict[str, int]


def overview(store: Store, community: str | None, days: int) -> Overview:
    first = _today() - timedelta(days=days - 1)
    kinds = func.date(cases.c.created_at), cases.c.label, cases.c.status, cases.c.action
    counting = select(*kinds, func.count()).where(cases.c.created_at >= datetime.combine(first, time(), UTC))
    if community is not None:
        counting = counting.where(cases.c.community == community)
    skipped = select(skips.c.cause, func.sum(skips.c.requests)).where(skips.c.day >= first).group_by(skips.c.cause)
    by_day: dict[str, Counter[str]] = defaultdict(Counter, {str(first + timedelta(n)): Counter() for n in range(days)})
    by_label: dict[str, Tally] = defaultdict(Tally)
    with store.database.reading() as connection:
        for day, label, status, action, count in connection.execute(counting.group_by(*kinds)):
            by_day[str(day)][label] += count
            tally, flagged = by_label[label], action != Action.ALLOW
            tally.cases += count
            tally.open += count * (status == Status.OPEN)
            tally.upheld += count * (status == Status.CONFIRMED and flagged)
            tally.overturned += count * (status == Status.NOT_ABUSE and flagged)
            tally.missed += count * (status == Status.CONFIRMED and not flagged)
        causes = {cause: int(count) for cause, count in connection.execute(skipped)}
    return Overview({day: dict(labels) for day, labels in by_day.items()}, dict(by_label), causes)


def add_skips(store: Store, counts: Mapping[str, int]) -> None:
    today = _today()
    with store.database.writing("skips") as connection:
        connection.execute(delete(skips).where(skips.c.day < today - store.retention))
        for cause, count in counts.items():
            adding = update(skips).where(skips.c.day == today, skips.c.cause == cause)
            if not connection.execute(adding.values(requests=skips.c.requests + count)).rowcount:
                connection.execute(insert(skips).values(day=today, cause=cause, requests=count))


def _today() -> date:
    return datetime.now(UTC).date()
