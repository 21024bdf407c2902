"""Runs the application on uvicorn, in one process or several."""

import asyncio
import os
import secrets
import signal
import socket
import sys
import tempfile
from collections.abc import Callable, Coroutine
from contextlib import closing, suppress
from functools import partial

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from mannerly.errors import MannerlyError, SettingsError
from mannerly.moderator import Moderator
from mannerly.queueing import CheckQueue
from mannerly.server.access import is_local
from mannerly.server.app import create_app
from mannerly.server.limits import MAX_CONNECTIONS
from mannerly.server.metrics import SHARED_FOLDER
from mannerly.server.protocol import Protocol
from mannerly.server.service import API, Service
from mannerly.settings import Settings
from mannerly.store import Store

_EVERY_NETWORK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def run(
    settings: Settings,
    host: str,
    port: int,
    workers: int = 1,
    bot: Callable[[Moderator, Store], Coroutine[None, None, None]] | None = None,
) -> None:
    """With one worker, `bot` runs beside the server, on the same models and store."""
    # uvicorn finishes the requests in flight, and then raises the signal again.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    token = secrets.token_urlsafe(32)
    build = partial(_build, settings, token)
    app = build()  # With workers too, so that a bad setting stops the start here.
    config = configure(build if workers > 1 else lambda: app, host, port, workers)
    service: Service = app.state.service
    with closing(service.store), _bound(config) as listener:
        print(_greeting(service, host, listener.getsockname()[1], token), flush=True)
        if workers == 1:
            server = _WithBot(config, partial(bot, service.base, service.store)) if bot else uvicorn.Server(config)
            server.run([listener])
            return
        with tempfile.TemporaryDirectory(prefix="mannerly-metrics-") as folder:
            os.environ[SHARED_FOLDER] = folder
            Multiprocess(config, sockets=[listener]).run()


def _bound(config: uvicorn.Config) -> socket.socket:
    try:
        return config.bind_socket()
    except SystemExit:  # uvicorn has logged the cause.
        raise SettingsError(f"Cannot listen on {config.host}:{config.port}. Pass another --port or --host.") from None


class _WithBot(uvicorn.Server):
    """Neither half outlives the other, so a service manager sees any failure and restarts both."""

    def __init__(self, config: uvicorn.Config, bot: Callable[[], Coroutine[None, None, None]]) -> None:
        super().__init__(config)
        self._bot = bot

    async def main_loop(self) -> None:
        self._running = asyncio.create_task(self._bot())
        self._running.add_done_callback(lambda _: setattr(self, "should_exit", True))
        await super().main_loop()
        self._running.cancel()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        with suppress(asyncio.CancelledError):
            try:
                await self._running
            except MannerlyError as error:
                raise MannerlyError(f"The bot failed, so the server has stopped too. {error}") from error
            raise MannerlyError("The bot ended, so the server has stopped too.")


def configure(build: Callable[[], FastAPI], host: str, port: int, workers: int = 1) -> uvicorn.Config:
    return uvicorn.Config(
        build,
        factory=True,
        host=host,
        port=port,
        workers=workers,
        log_level="warning",
        access_log=False,  # Perspective's clients put their key in the query.
        http=Protocol,
        ws="none",
        proxy_headers=False,  # The real peer decides whether a request is local.
        server_header=False,
        limit_concurrency=MAX_CONNECTIONS + 1,  # It counts the connection that asks.
        timeout_keep_alive=75,  # Longer than a proxy keeps an idle connection, so it never writes to a closed one.
        timeout_graceful_shutdown=30,
        timeout_worker_healthcheck=60,
    )


def _greeting(service: Service, host: str, port: int, token: str) -> str:
    reachable = _EVERY_NETWORK.get(host, host)
    address = f"http://[{reachable}]:{port}" if ":" in reachable else f"http://{reachable}:{port}"
    lines = [f"Mannerly is running at {address}"]
    if is_local(reachable):
        lines.append(f"Open this link to log in on this machine: {address}/#token={token}")
    if not is_local(host):
        lines.append(
            "To log in from another machine, or from outside a container: mannerly keys create --scope moderate"
        )
    if (saved := service.store.settings(API).get("preset")) not in (None, service.base.policy.preset):
        lines.append(f"The {saved} preset was saved in the console, and replaces {service.base.policy.preset}.")
    return "\n".join(lines)


def _build(settings: Settings, token: str) -> FastAPI:
    return create_app(settings.moderator(), CheckQueue(), Store(settings), settings, token)
