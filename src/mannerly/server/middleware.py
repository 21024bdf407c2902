"""What every answer gets: headers that keep other sites out, and a line in the metrics."""

import time
from functools import cache

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mannerly.server.metrics import REQUESTS, SECONDS

SHARED = "mannerly.shared"
"""Set in the scope of a request whose answer any site may read."""

_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_FOR_ALL = [(b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY")]
_FOR_DATA = [*_FOR_ALL, (b"cache-control", b"no-store")]
_FOR_FILES = [
    *_FOR_ALL,
    (b"cache-control", b"no-cache"),
    (b"content-security-policy", _POLICY),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
]
_FOR_ANY_SITE = [(b"access-control-allow-origin", b"*"), (b"access-control-expose-headers", b"retry-after")]
_requests, _seconds = cache(REQUESTS.labels), cache(SECONDS.labels)


class Envelope:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                added = _FOR_DATA if scope["path"].startswith(("/v1", "/$")) else _FOR_FILES
                message["headers"] = [*message["headers"], *added, *(_FOR_ANY_SITE if SHARED in scope else ())]
            await send(message)

        try:
            return await self._app(scope, receive, sending)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            _requests(route, status).inc()
            _seconds(route).observe(time.perf_counter() - started)
