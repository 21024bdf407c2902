"""Who is calling. There are no cookies, so a browser never sends a credential on another site's behalf."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl

from starlette.types import Scope

from mannerly.server.replies import Refusal
from mannerly.store.keys import KeyScope, digest_of

_LOOPBACK = r"127(?:\.\d{1,3}){3}"
_LOCAL_PEER = re.compile(rf"(?:::ffff:)?{_LOOPBACK}|::1")
_LOCAL_HOST = re.compile(rf"(?:localhost|{_LOOPBACK}|\[::1\])(?::(\d{{1,5}}))?", re.IGNORECASE)
_PROXY_HEADER = re.compile(
    r"forwarded|real-ip|client-ip|connecting-ip|^via$|^x-original-|^x-envoy-|^tailscale-", re.MULTILINE
)


class Caller(NamedTuple):
    name: str
    scope: KeyScope
    key_id: str = ""
    """Empty unless it showed a created key."""


VISITOR = Caller("this machine", KeyScope.SCORE)
OPERATOR = Caller("console", KeyScope.MODERATE)


def is_local(host: str) -> bool:
    return host == "localhost" or bool(_LOCAL_PEER.fullmatch(host))


def is_direct(scope: Scope, headers: Mapping[str, str]) -> bool:
    """Whether a request comes straight from a program on this machine, or from this server's own pages."""
    host = _LOCAL_HOST.fullmatch(headers.get("host", ""))
    return bool(
        host
        and scope["client"]
        and is_local(scope["client"][0])
        and host[1] in (None, str(scope["server"][1]))
        # With its default settings, nginx adds no header and gives itself away only by speaking HTTP/1.0.
        and scope["http_version"] != "1.0"
        and not _PROXY_HEADER.search("\n".join(headers))
        and headers.get("origin") in (None, f"http://{host[0]}")
        and headers.get("sec-fetch-site") in (None, "same-origin", "none")
    )


def shown_key(scope: Scope, headers: Mapping[str, str]) -> str:
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    in_query = dict(parse_qsl(scope["query_string"].decode("latin-1"))).get("key") if scope["query_string"] else None
    return in_query or headers.get("x-goog-api-key") or (bearer.strip() if scheme.lower() == "bearer" else "")


class Gate(NamedTuple):
    keys: Mapping[str, Caller]
    """By digest."""
    closed: bool
    """Whether a key was ever created."""
    login_digest: str | None

    def admit(self, scope: Scope, headers: Mapping[str, str], needs: KeyScope) -> Caller:
        key = shown_key(scope, headers)
        caller = self._identify(key, scope, headers)
        if caller and needs in (caller.scope, KeyScope.SCORE):
            return caller
        if caller and caller.key_id:
            raise Refusal(403, "This key may only score. Cases and settings need a moderating key.", "wrong_scope")
        if key:
            raise Refusal(401, "The API key is not valid. `mannerly keys create` makes one.", "invalid_api_key")
        raise Refusal(401, "This needs an API key. `mannerly keys create` makes one.", "missing_api_key")

    def _identify(self, key: str, scope: Scope, headers: Mapping[str, str]) -> Caller | None:
        digest = digest_of(key)
        if digest in self.keys:
            return self.keys[digest]
        if not is_direct(scope, headers):
            return None
        return OPERATOR if digest == self.login_digest else None if self.closed else VISITOR
