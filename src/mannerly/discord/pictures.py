"""Downloads and judges attached pictures, on a thread of their own so that text never waits for them."""

import asyncio
import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import httpx
from cachetools import LRUCache

from mannerly.attachments import MAX_PICTURES, picture_hash
from mannerly.discord.faults import log
from mannerly.discord.rules import Rules
from mannerly.discord.sightings import Sighting
from mannerly.errors import MissingExtraError, PictureError
from mannerly.verdict import Action, Verdict

_HOSTS = ("https://cdn.discordapp.com/", "https://media.discordapp.net/")
_MAX_BYTES = 25_000_000
_DEADLINE = 20


class Pictures:
    def __init__(self, api_url: str | None) -> None:
        """A proxy at `api_url` stands in for Discord, so its attachments count as Discord's own."""
        self._origins = (*_HOSTS, str(httpx.URL(api_url).join("/attachments/"))) if api_url else _HOSTS
        self._http = httpx.AsyncClient(timeout=_DEADLINE)
        self._thread = ThreadPoolExecutor(1, "mannerly-pictures")
        self._in_memory = asyncio.Semaphore(4)
        self._judged = LRUCache[object, tuple[str, Verdict]](500)

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        await self._http.aclose()

    async def add_to(self, sighting: Sighting) -> None:
        for number, address in enumerate(sighting.post.attachments[:MAX_PICTURES], 1):
            try:
                async with self._in_memory:
                    content = await self._download(address)
                    loop = asyncio.get_running_loop()
                    picture, verdict = await loop.run_in_executor(self._thread, self._judge, sighting.rules, content)
            except (PictureError, MissingExtraError) as error:
                if isinstance(error, MissingExtraError):
                    _say_once(f"Pictures are not checked. {error}")
                sighting.add_picture(None, Verdict(Action.ALLOW, {}, notes=(f"skipped picture {number}: {error}",)))
            else:
                # Each picture was judged alone, as the first.
                findings = (
                    replace(one, reason=one.reason.replace("(picture 1", f"(picture {number}"))
                    for one in verdict.findings
                )
                sighting.add_picture(picture, replace(verdict, findings=tuple(findings)))

    async def _download(self, address: str) -> bytes:
        content = bytearray()
        try:
            if not str(url := httpx.URL(address)).startswith(self._origins):
                raise PictureError("it is not on Discord's own hosts")
            # Redirects are not followed.
            async with asyncio.timeout(_DEADLINE), self._http.stream("GET", url) as response:
                async for chunk in response.raise_for_status().aiter_bytes():
                    content += chunk
                    if len(content) > _MAX_BYTES:
                        raise PictureError(f"it is over {_MAX_BYTES:,} bytes")
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            raise PictureError("it could not be downloaded") from error
        return bytes(content)

    def _judge(self, rules: Rules, content: bytes) -> tuple[str, Verdict]:
        """Reading a picture takes about a second, so a repeated or a confirmed one is not read."""
        key = rules.moderator, hashlib.sha256(content).digest()
        if not (known := self._judged.get(key)):
            picture = picture_hash(content)
            if (remembered := rules.memory.revise_picture(picture, Verdict(Action.ALLOW, {}))).flagged:
                return picture, remembered
            known = self._judged[key] = picture, rules.moderator.check("", [content])
        return known[0], rules.memory.revise_picture(*known)


@cache
def _say_once(message: str) -> None:
    log.warning(message)
