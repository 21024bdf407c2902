"""The tables as the newest migration leaves them."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    TypeDecorator,
)


class Moment(TypeDecorator[datetime]):
    """A time in UTC, since SQLite keeps no zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Name(TypeDecorator[str]):
    """A string from outside. NUL and lone surrogates, which databases refuse, are stored as escapes."""

    impl = String
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.encode(errors="backslashreplace").decode().replace("\0", r"\x00")


metadata = MetaData()

key_check = Table("key_check", metadata, Column("sealed", LargeBinary, nullable=False))

communities = Table(
    "communities",
    metadata,
    Column("id", Name, primary_key=True),
    Column("settings", JSON, nullable=False),
    Column("revision", Integer, nullable=False),
)

cases = Table(
    "cases",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("community", Name, nullable=False),
    Column("source", Name, nullable=False),
    Column("status", Name, nullable=False),
    Column("action", Name, nullable=False),
    Column("label", Name, nullable=False),
    Column("scores", JSON, nullable=False),
    Column("author", Name),
    Column("content", LargeBinary),
    Column("created_at", Moment, nullable=False),
    Column("decided_at", Moment),
    Column("decided_by", Name),
    Column("strike_until", Moment),
    Column("progress", JSON, nullable=False, default=dict),
    Column("revision", Integer, nullable=False, default=0),
    Column("pending", Boolean, nullable=False, default=False),
    Index("cases_by_status", "community", "status", "id"),
    Index("cases_by_author", "community", "author", "created_at"),
    Index("cases_by_age", "created_at"),
    Index("cases_pending", "source", "pending"),
    # Buttons carry a case's id, so an id is never used twice.
    sqlite_autoincrement=True,
)

copies = Table(
    "copies",
    metadata,
    Column("case_id", ForeignKey(cases.c.id, ondelete="CASCADE"), primary_key=True),
    Column("message", Name, primary_key=True),
    Column("place", Name, nullable=False),
    Column("digest", LargeBinary, nullable=False),
    Column("fate", Name, nullable=False),
    Index("copies_by_message", "message"),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Name, primary_key=True),
    Column("name", Name, nullable=False),
    Column("scope", Name, nullable=False),
    Column("digest", Name, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("revoked_at", Moment),
)

skips = Table(
    "skips",
    metadata,
    Column("day", Date, primary_key=True),
    Column("cause", Name, primary_key=True),
    Column("requests", BigInteger, nullable=False),
)
