"""What all routes share: the moderator, the store and the limits."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from mannerly.errors import OverloadedError, SettingsError
from mannerly.labels import HARMS
from mannerly.moderator import Moderator, accepted
from mannerly.policy.policy import Policy
from mannerly.queueing import SHORT, CheckQueue
from mannerly.server.access import Caller, Gate
from mannerly.server.fresh import Fresh
from mannerly.server.limits import CASE_COST, REWRITE_COST, RateLimit, cost_of
from mannerly.server.metrics import TEXTS
from mannerly.settings import Settings
from mannerly.store import Case, Communities, Store
from mannerly.store.keys import all_keys, digest_of
from mannerly.verdict import Action, Verdict

API = "api"
"""The community that the APIs' callers make up. Each Discord server is another."""
_MOST_REWRITES = 64
_FLAGGED_ABUSE = Policy().flag_from["abuse"]
_CHECKED = {action: TEXTS.labels(action) for action in Action}


class Judged(NamedTuple):
    verdicts: list[Verdict]
    policy: Policy

    def scores(self) -> list[Mapping[str, float]]:
        """For clients that read only scores: with the deny list and moderators' decisions written into them."""
        return [*map(self._scores, self.verdicts)]

    def _scores(self, verdict: Verdict) -> Mapping[str, float]:
        scores, flag_from = verdict.scores, self.policy.flag_from
        # Those clients do not know a model's own labels, so one that flags counts as abuse.
        if own := [scores[label] for label in self.policy.own_harms if scores[label] >= flag_from[label]]:
            scores = scores | {"abuse": max(scores["abuse"], *own, _FLAGGED_ABUSE)}
        if verdict.action is Action.REMOVE:
            certain = (finding.label for finding in verdict.findings if finding.score == 1)
            return scores | {label if label in HARMS else "abuse": 1.0 for label in certain}
        cleared = verdict.notes and not verdict.flagged and self.policy.action(verdict.scores) is not Action.ALLOW
        return dict.fromkeys(scores, 0.0) if cleared else scores


class Service:
    def __init__(
        self, moderator: Moderator, queue: CheckQueue, store: Store, settings: Settings, login_token: str | None
    ) -> None:
        self.base, self.queue, self.store = moderator, queue, store
        self.public_url = (settings.public_url or "").rstrip("/")
        if self.public_url and not self.public_url.startswith(("http://", "https://")):
            raise SettingsError("public_url must start with https:// or http://.")
        self._login_digest = digest_of(login_token) if login_token else None
        self.communities = Communities(store, moderator)
        self.gate = Fresh(self._read_gate)
        self.community = Fresh(lambda: self.communities.get(API))
        self.skips: Counter[str] = Counter()
        """Those that are not yet in the store."""
        self.scanning = asyncio.Lock()
        self._rate = RateLimit(settings.rate_limit)
        self._rewriter, self._rewrites = ThreadPoolExecutor(2, "mannerly-rewrite"), 0

    def _read_gate(self) -> Gate:
        keys = all_keys(self.store)
        in_use = {key.digest: Caller(key.name, key.scope, key.id) for key in keys if not key.revoked_at}
        return Gate(in_use, bool(keys), self._login_digest)

    def address(self, request: Request) -> str:
        """Where clients reach this server, with no slash at the end."""
        secure = request.headers.get("x-forwarded-proto", "").startswith("https")
        return self.public_url or f"{'https' if secure else request.url.scheme}://{request.url.netloc}"

    async def moderator(self, preset: str | None = None) -> Moderator:
        community = await self.community.get()
        if preset in (None, community.moderator.policy.preset):
            return community.moderator
        return await asyncio.to_thread(self.communities.moderator, {**community.settings, "preset": preset})

    async def check(self, caller: Caller, texts: Sequence[str], preset: str | None = None) -> Judged:
        """Verdicts under the saved policy, revised by moderators' decisions."""
        self._rate.spend(caller.key_id, cost_of([*map(accepted, texts)]))
        moderator, memory = await self.moderator(preset), (await self.community.get()).memory
        revising = map(memory.revise, texts, await self.queue.check_many(moderator, texts))
        brief = len(texts) < 10 and sum(map(len, texts)) <= SHORT
        verdicts = list(revising) if brief else await asyncio.to_thread(list, revising)
        for verdict in verdicts:
            _CHECKED[verdict.action].inc()
        return Judged(verdicts, moderator.policy)

    async def rewrite(self, caller: Caller, text: str, preset: str | None) -> str | None:
        self._rate.spend(caller.key_id, cost_of([accepted(text)]) * REWRITE_COST)
        moderator = await self.moderator(preset)
        if self._rewrites >= _MOST_REWRITES:
            raise OverloadedError("Too many texts are waiting to be rewritten. Try again in a moment.")
        self._rewrites += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._rewriter, moderator.rewrite, text)
        finally:
            self._rewrites -= 1

    async def open_cases(
        self,
        caller: Caller,
        source: str,
        judged: Sequence[tuple[str, Verdict]],
        author: str | None = None,
        **details: Any,
    ) -> list[Case]:
        self._rate.owe(caller.key_id, CASE_COST * len(judged))
        details = {name: value for name, value in details.items() if value} | {"key": caller.name}
        cases = (
            self.store.add_case(API, source, text, verdict, author=author, author_name=author, details=details)
            for text, verdict in judged
        )
        # Scoring uses asyncio's threads, which a locked database must not tie up.
        return await run_in_threadpool(list, cases)


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
