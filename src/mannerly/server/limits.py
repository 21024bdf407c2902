"""How much one request may bring, and how much one caller may ask for."""

import time
from collections.abc import Sequence
from typing import Any

from pydantic import AfterValidator, BaseModel, model_validator
from starlette.types import Message, Receive

from mannerly.server.replies import Refusal

MAX_BODY = 2 * 2**20
MAX_UPLOAD = 500 * 2**20
MAX_BATCH = 1_000
MAX_KEYS = 100
MAX_CONNECTIONS = 2_000
CASE_COST = REWRITE_COST = 50
"""Against the rate limit, storing a case or rewriting a text counts as this many checks."""
_LINE = 200
_BURST_SECONDS = 2


def limited(receive: Receive, declared: str, limit: int) -> Receive:
    """Refuses a body by its declared length, or, if it has none, as soon as it passes the limit."""
    received = 0

    def require(size: int) -> None:
        if size > limit:
            raise Refusal(413, f"The body is over the limit of {limit:,} bytes.", "body_too_large")

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        require(received)
        return message

    require(int(declared or 0))
    return counting


class Body(BaseModel):
    """Bounds objects before their entries are validated, as each entry can make an error of its own."""

    @model_validator(mode="before")
    @classmethod
    def _bounded(cls, fields: Any) -> Any:
        objects = [fields, *fields.values()] if isinstance(fields, dict) else []
        if any(isinstance(each, dict) and len(each) > MAX_KEYS for each in objects):
            raise ValueError(f"an object may have {MAX_KEYS} keys at most")
        return fields


def at_most(characters: int) -> AfterValidator:
    """For a caller's own words. Pydantic's `max_length` refuses a lone surrogate."""

    def bounded(text: str) -> str:
        if len(text) > characters:
            raise ValueError(f"it may have {characters:,} characters at most")
        return text

    return AfterValidator(bounded)


def cost_of(texts: Sequence[str]) -> int:
    """A long text counts as several."""
    return len(texts) + sum(map(len, texts)) // _LINE


class RateLimit:
    """A bucket for each caller. One request may overdraw it, so any batch within the limits can pass."""

    def __init__(self, per_second: int) -> None:
        self._rate = per_second
        self._paid_until: dict[str, float] = {}

    def spend(self, caller: str, cost: int) -> None:
        if self._paid_until.get(caller, 0) >= time.monotonic() + _BURST_SECONDS:
            raise Refusal(429, f"This key is over its limit of {self._rate:,} texts a second.", "rate_limit_exceeded")
        self.owe(caller, cost)

    def owe(self, caller: str, cost: int) -> None:
        """For the later steps of a request that was let in."""
        self._paid_until[caller] = max(self._paid_until.get(caller, 0), time.monotonic()) + cost / self._rate
