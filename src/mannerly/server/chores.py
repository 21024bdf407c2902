"""What the server does beside answering: warming up, saving counts and expiring old cases."""

import asyncio
import gc
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from fastapi import FastAPI

from mannerly.errors import StoreError
from mannerly.server.service import Service
from mannerly.store.overview import add_skips

_WARM_UP = "You idiot, claim your free gift at https://example.com 🎁 "
_log = logging.getLogger(__name__)


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    service: Service = app.state.service
    moderator = await service.moderator()
    await asyncio.gather(*(service.queue.check(moderator, _WARM_UP * times) for times in (1, 30)))
    gc.freeze()  # Or each full collection walks the models' word lists while requests wait.
    chores = [
        asyncio.create_task(_every(2, lambda: save_skips(service))),
        asyncio.create_task(_every(300, lambda: asyncio.to_thread(service.store.expire))),
    ]
    yield
    for chore in chores:
        chore.cancel()
    await _attempt(save_skips(service))


async def save_skips(service: Service) -> None:
    counts, service.skips = service.skips, Counter()
    try:
        if counts:
            await asyncio.to_thread(add_skips, service.store, counts)
    except StoreError:
        service.skips += counts
        raise


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        await _attempt(chore())
        await asyncio.sleep(seconds)


async def _attempt(chore: Awaitable[None]) -> None:
    try:
        await chore
    except StoreError as error:
        _log.warning("%s", error)
