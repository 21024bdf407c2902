"""API keys. Only their digests are stored."""

import hashlib
import secrets
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import insert, select, update

from mannerly.store.store import Store
from mannerly.store.tables import api_keys

KNOWN_AFTER = 0.25
"""A running server may take this many seconds to learn of a change to keys or settings."""


class KeyScope(StrEnum):
    SCORE = "score"
    MODERATE = "moderate"
    """Cases, settings and keys, and scoring too."""


@dataclass(frozen=True, slots=True)
class Key:
    id: str
    name: str
    scope: KeyScope
    digest: str
    created_at: datetime
    revoked_at: datetime | None = None


def digest_of(secret: str) -> str:
    """A key is 256 random bits, so a fast hash is safe."""
    return hashlib.sha256(secret.encode(errors="surrogatepass")).hexdigest()


def create_key(store: Store, name: str, scope: KeyScope) -> tuple[Key, str]:
    """The key's record, and its secret, which cannot be had again."""
    key_id = secrets.token_hex(4)
    secret = f"mk_{key_id}_{secrets.token_urlsafe(32)}"
    key = Key(key_id, name, scope, digest_of(secret), datetime.now(UTC))
    with store.database.writing("keys") as connection:
        connection.execute(insert(api_keys).values(asdict(key)))
    return key, secret


def all_keys(store: Store) -> list[Key]:
    """Oldest first. Revoked keys stay, so that revoking the last one does not open the server again."""
    with store.database.reading() as connection:
        rows = connection.execute(select(api_keys).order_by(api_keys.c.created_at))
        return [Key(row.id, row.name, KeyScope(row.scope), row.digest, row.created_at, row.revoked_at) for row in rows]


def revoke_key(store: Store, key_id: str) -> bool:
    """Whether there was such a key in use."""
    revoking = update(api_keys).where(api_keys.c.id == key_id, api_keys.c.revoked_at.is_(None))
    with store.database.writing("keys") as connection:
        return bool(connection.execute(revoking.values(revoked_at=datetime.now(UTC))).rowcount)
