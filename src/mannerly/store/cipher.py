"""The store's key, and encryption with it."""

import hmac
import json
import os
import secrets
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from filelock import FileLock
from sqlalchemy import Connection, insert, select

from mannerly.errors import StoreError
from mannerly.settings import Settings
from mannerly.store.tables import key_check

_SHORTEST_KEY = 32
_NONCE = 12


class Cipher:
    def __init__(self, key: str) -> None:
        self._key = key.encode(errors="surrogateescape")
        self._aes = AESGCM(hmac.digest(self._key, b"encrypt", "sha256"))

    def seal(self, value: Any) -> bytes:
        nonce = secrets.token_bytes(_NONCE)
        return nonce + self._aes.encrypt(nonce, json.dumps(value).encode(), None)

    def unseal(self, sealed: bytes) -> Any:
        return json.loads(self._aes.decrypt(sealed[:_NONCE], sealed[_NONCE:], None))

    def digest(self, text: str) -> bytes:
        """Equal for equal texts. Without the key, a guess at the text cannot be tested against it."""
        return hmac.digest(self._key, b"digest " + text.encode(errors="surrogatepass"), "sha256")


def unlock(connection: Connection, settings: Settings) -> Cipher:
    """The cipher of this database. The first start ties the database to a key, and every later one checks it."""
    sealed = connection.scalar(select(key_check.c.sealed))
    path = settings.data_dir / "store.key"
    if settings.store_key:
        key, origin = settings.store_key.get_secret_value().strip(), "MANNERLY_STORE_KEY"
    else:
        if not sealed:
            _make_key(path)
        elif not path.exists():
            raise StoreError(
                f"The database is encrypted, and its key is missing: there is no {path}. "
                "Restore that file from your backup, or set MANNERLY_STORE_KEY to the text that it held."
            )
        key, origin = path.read_text("utf-8", "replace").strip(), str(path)
    cipher = Cipher(key)
    if sealed:
        try:
            cipher.unseal(sealed)
        except InvalidTag:
            raise StoreError(
                f"The key in {origin} is not the one that this database was encrypted with. Restore the right key."
            ) from None
    elif len(key) < _SHORTEST_KEY:
        raise StoreError(f"The key in {origin} is too short. Use at least {_SHORTEST_KEY} random characters.")
    else:
        connection.execute(insert(key_check).values(sealed=cipher.seal("mannerly")))
    return cipher


def _make_key(path: Path) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(f"{path}.lock", mode=0o600):
        path.touch(0o600)
        if not path.stat().st_size:
            with path.open("w") as file:
                print(secrets.token_urlsafe(32), file=file, flush=True)
                os.fsync(file.fileno())  # A key lost to a power cut would take the cases with it.
