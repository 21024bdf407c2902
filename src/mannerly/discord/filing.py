"""Turns sightings into cases: one for a message however often it is seen, and one for all its copies."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from mannerly.discord.casefile import SOURCE, CaseFile, Copy, Fate
from mannerly.discord.docket import Docket
from mannerly.discord.posts import NAME
from mannerly.discord.rules import Mode
from mannerly.discord.sightings import Sighting
from mannerly.store import Case, Status, Store
from mannerly.store.cases import main_label, new_row, read_case
from mannerly.store.likeness import gist
from mannerly.store.store import CHANGED, Document
from mannerly.store.tables import cases, copies
from mannerly.verdict import Action

_SPRAY_LASTS = timedelta(minutes=5)
_MOST_WARNINGS = 10

# Building a statement costs more than running it.
_NEW_CASE, _NEW_COPY = insert(cases).returning(cases.c.id), insert(copies)
_IN_SERVER = select(cases).where(cases.c.community == bindparam("community")).order_by(cases.c.id.desc())
_OF_KEY = (
    _IN_SERVER.add_columns(copies.c.digest, copies.c.fate).join(copies).where(copies.c.message == bindparam("key"))
)
_OF_NAME = _OF_KEY.where(cases.c.author == bindparam("author"))
_RECENT = _IN_SERVER.where(
    cases.c.author == bindparam("author"),
    cases.c.created_at > bindparam("since"),
    cases.c.status != Status.NOT_ABUSE,
    cases.c.content.is_not(None),
).limit(20)


class Filing:
    def __init__(self, store: Store, docket: Docket) -> None:
        self._store, self._docket = store, docket

    def file(self, *sightings: tuple[Sighting, Document]) -> list[CaseFile | None]:
        """Files sightings of one server in one transaction. Each comes with what was done while the database was away.

        Gives the case of each, or None where it is nothing new.
        """
        with self._store.database.writing(sightings[0][0].post.community) as connection:
            return [self._file(connection, sighting, done) for sighting, done in sightings]

    def _file(self, connection: Connection, sighting: Sighting, done: Document) -> CaseFile | None:
        post, digest = sighting.post, self._digest(sighting)
        earlier = self._earlier(connection, sighting)
        same = next((row for row in earlier if row.digest == digest), None)
        if same and not _is_news(sighting, same):
            return None
        row = same or self._sprayed(connection, sighting)
        # However a message is edited, it earns one warning and one strike.
        answered = any(
            one.action == Action.REMOVE or one.strike_until for one in earlier if one.status != Status.NOT_ABUSE
        )
        stored = row.progress if row else {}
        progress = done | stored | ({} if answered else _wanted(sighting, stored))
        values: Document = {"progress": progress | ({"reported": True} if sighting.reported else {})}
        if not row or _is_worse(sighting, row):
            values |= new_row(
                self._store.cipher, sighting.text, sighting.verdict, post.name, sighting.pictures, sighting.details
            )
        if row:
            case_id = row.id
            connection.execute(update(cases).where(cases.c.id == case_id).values(values | CHANGED))
            connection.execute(delete(copies).where(copies.c.case_id == case_id, copies.c.message == post.key))
        else:
            values |= {"community": post.community, "source": SOURCE, "author": post.author, "pending": True}
            case_id = connection.execute(_NEW_CASE, values).scalar_one()
        copy = {"case_id": case_id, "message": post.key, "place": post.place, "digest": digest}
        connection.execute(_NEW_COPY, copy | {"fate": _fate(sighting)})
        return self._docket.escalated(connection, case_id)

    def has_case(self, sighting: Sighting) -> bool:
        with self._store.database.reading() as connection:
            return bool(self._earlier(connection, sighting) or self._sprayed(connection, sighting))

    def _digest(self, sighting: Sighting) -> bytes:
        return self._store.cipher.digest(f"{sighting.post.key} {gist(sighting.post.typed)}")

    def _earlier(self, connection: Connection, sighting: Sighting) -> Sequence[Row[Any]]:
        post = sighting.post
        wanted = {"community": post.community, "key": post.key, "author": post.author}
        return connection.execute(_OF_NAME if post.key == NAME else _OF_KEY, wanted).all()

    def _sprayed(self, connection: Connection, sighting: Sighting) -> Row[Any] | None:
        """The author's recent case that this message is a copy of."""
        post = sighting.post
        if not post.key.isdigit():
            return None
        wanted = {"community": post.community, "author": post.author, "since": datetime.now(UTC) - _SPRAY_LASTS}
        for row in connection.execute(_RECENT, wanted).all():
            case = read_case(self._store.cipher, row)
            if "typed" in case.details and sighting.repeats(gist(case.text or ""), case.pictures):
                return row
        return None


def unfiled(sighting: Sighting) -> CaseFile:
    """What stands in for a case that cannot be stored yet. Its id is 0."""
    post, verdict = sighting.post, sighting.verdict
    case = Case(
        0, post.community, SOURCE, Status.OPEN, main_label(verdict), verdict, datetime.now(UTC), sighting.text,
        post.author, post.name, sighting.pictures, sighting.details,
    )  # fmt: skip
    return CaseFile(case, (Copy(post.place, post.key, Fate.KEPT),), _wanted(sighting, {}))


def _is_worse(sighting: Sighting, row: Row[Any]) -> bool:
    return bool(row.status == Status.OPEN and not Action(row.action).reaches(sighting.verdict.action))


def _is_news(sighting: Sighting, same: Row[Any]) -> bool:
    """Whether there is more to do about a text that is already on file."""
    first_report = sighting.reported and same.status == Status.OPEN and "reported" not in same.progress
    put_back = same.fate == Fate.REMOVED and not sighting.post.key.isdigit()
    return bool(_is_worse(sighting, same) or put_back or (first_report and same.fate != Fate.REMOVED))


def _fate(sighting: Sighting) -> Fate:
    return Fate.HELD if sighting.rules.mode is Mode.ENFORCE else Fate.KEPT


def _wanted(sighting: Sighting, progress: Document) -> Document:
    post, wanted = sighting.post, dict[str, Any]()
    if _fate(sighting) is Fate.HELD and post.sender == "member" and post.key.isdigit():
        wanted["strikes"] = True
    # A scam that stays up needs its "do not click" in every channel. Anything else is answered once.
    stays_up = main_label(sighting.verdict) == "scam" and _fate(sighting) is Fate.KEPT
    asked = [name for name in progress if name.startswith("warn:")]
    if sighting.warns and f"warn:{post.place}" not in asked and len(asked) < (_MOST_WARNINGS if stays_up else 1):
        wanted[f"warn:{post.place}"] = post.key
    return wanted
