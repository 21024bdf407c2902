"""Connections, transactions and migrations, on SQLite or PostgreSQL."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from mannerly.errors import MissingExtraError, StoreError
from mannerly.settings import Settings

_LOCK_WAIT_MS = 3_000
_SQLITE = (f"busy_timeout = {_LOCK_WAIT_MS}", "journal_mode = WAL", "secure_delete = ON", "foreign_keys = ON")


class Database:
    """Any failure of the database leaves as a `StoreError`, which holds no stored value."""

    def __init__(self, settings: Settings) -> None:
        url = _url(settings)
        self._file = Path(url.database) if url.drivername == "sqlite" and url.database else None
        if self._file:
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not self._file.exists():
                self._file.touch(0o600)  # SQLite gives its log the same mode.
        try:
            self.engine = create_engine(url, hide_parameters=True, pool_pre_ping=not self._file)
        except ImportError as error:
            raise MissingExtraError("postgres") from error
        event.listen(self.engine, "connect", self._prepare)

    def _prepare(self, connection: Any, _: object) -> None:
        for setting in _SQLITE if self._file else [f"lock_timeout = {_LOCK_WAIT_MS}"]:
            connection.execute(f"{'PRAGMA' if self._file else 'SET'} {setting}")
        connection.commit()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise StoreError(f"The database cannot be used: {cause}") from error

    @contextmanager
    def writing(self, subject: str) -> Iterator[Connection]:
        """A transaction that excludes every other one on the same subject, in any process."""
        with self.reading() as connection:
            if self._file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(ascii(subject).encode()))))
            yield connection
            connection.commit()

    @contextmanager
    def upgraded(self) -> Iterator[Connection]:
        """A transaction that has brought the tables up to date."""
        # SQLite does not wait for a process that is switching a new file to its write-ahead log.
        with (
            FileLock(f"{self._file}.lock", mode=0o600) if self._file else nullcontext(),
            self.writing("") as connection,
        ):
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "mannerly.store:migrations")
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise StoreError(f"The database belongs to a newer Mannerly, or to another program. {error}") from error
            yield connection

    def scrub(self) -> None:
        """Empties SQLite's log, which holds old copies of erased rows."""
        if self._file:
            with self.reading() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.data_dir / "mannerly.db"))
    advice = "database_url must be like postgresql://user:password@host/name or sqlite:///path/to/file.db."
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        raise StoreError(advice) from None  # The cause would show the password.
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query})
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    raise StoreError(advice)
