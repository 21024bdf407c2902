"""Judges posts. Each server has its own bounded line, so a raid on one does not hold up the others."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby, islice

from cachetools import LRUCache

from mannerly.discord.faults import Tasks, log, log_failure
from mannerly.discord.limits import Limit
from mannerly.discord.pictures import Pictures
from mannerly.discord.posts import Post
from mannerly.discord.rules import Mode, Rules
from mannerly.discord.sightings import Sighting, judged
from mannerly.discord.sprays import Sprays
from mannerly.errors import OverloadedError
from mannerly.queueing import CheckQueue
from mannerly.verdict import Action

# In characters, with `_OVERHEAD` for each post: about 30,000 lines of chat for a server.
SERVER_CAPACITY, _CAPACITY, _BATCH, _OVERHEAD = 8_000_000, 32_000_000, 50_000, 200
_SERVER_PICTURES, _PICTURES = 100, 500


class Watcher:
    def __init__(self, queue: CheckQueue, pictures: Pictures, tasks: Tasks, file: Callable[[Sighting], None]) -> None:
        self._queue, self._pictures, self._tasks, self._file = queue, pictures, tasks, file
        self._lines: dict[str, deque[tuple[Post, Rules, int]]] = {}
        # The key "" counts all servers together.
        self._load: Counter[str] = Counter()
        self._with_pictures: Counter[str] = Counter()
        self._names = LRUCache[tuple[str, str], str](20_000)
        self.sprays = Sprays()
        self._complaints = Limit(1, 60)

    def watch(self, post: Post, rules: Rules) -> None:
        if rules.mode is Mode.OFF:
            return
        self._line_up(post, rules)
        # Discord tells of a new name only to bots with another privileged intent, so names are read from messages.
        if post.name and self._names.get((post.community, post.author)) != post.name:
            self._names[post.community, post.author] = post.name
            self._line_up(post.as_name(), rules)

    async def reported(self, post: Post, rules: Rules) -> list[Sighting]:
        """The post and its copies, for review. A report alone never leads to an action."""
        [sighting] = await self.judge([post], rules)
        await self._pictures.add_to(sighting)
        return [
            replace(one, verdict=replace(one.verdict, action=Action.REVIEW), reported=True)
            for one in (sighting, *self.sprays.copies_of(sighting))
        ]

    async def judge(self, posts: Sequence[Post], rules: Rules) -> list[Sighting]:
        texts = [part.text for post in posts for part in post.parts]
        while True:
            try:
                verdicts = iter(await self._queue.check_many(rules.moderator, texts))
                return [judged(post, rules, [*islice(verdicts, len(post.parts))]) for post in posts]
            except OverloadedError:
                await asyncio.sleep(0.05)

    def _line_up(self, post: Post, rules: Rules) -> None:
        community, cost = post.community, _OVERHEAD + sum(len(part.text) for part in post.parts)
        if self._load[community] + cost > SERVER_CAPACITY or self._load[""] + cost > _CAPACITY:
            return self._complain("Messages", community)
        self._load[community] += cost
        self._load[""] += cost
        if community not in self._lines:
            self._lines[community] = deque()
            self._tasks.start("judge messages", self._work(community))
        return self._lines[community].append((post, rules, cost))

    async def _work(self, community: str) -> None:
        """Whatever arrives during one batch makes the next."""
        line = self._lines[community]
        while line:
            batch, cost = [], 0
            while line and cost < _BATCH:
                batch.append(line.popleft())
                cost += batch[-1][2]
            batch.sort(key=lambda waiting: (waiting[1].mode, id(waiting[1].moderator)))
            for rules, group in groupby(batch, lambda waiting: waiting[1]):
                try:
                    for sighting in await self.judge([post for post, _, _ in group], rules):
                        self._text_judged(sighting)
                except Exception as error:
                    log_failure("judge a batch of messages", error)
            self._load.subtract({community: cost, "": cost})
        del self._lines[community]

    def _text_judged(self, sighting: Sighting) -> None:
        community, waiting = sighting.post.community, self._with_pictures
        if not sighting.post.attachments or sighting.verdict.action is Action.REMOVE:
            self._conclude(sighting)
        elif waiting[community] >= _SERVER_PICTURES or waiting[""] >= _PICTURES:
            self._complain("Pictures", community)
            self._conclude(sighting)
        else:
            waiting.update([community, ""])
            self._tasks.start("judge pictures", self._judge_pictures(sighting))

    async def _judge_pictures(self, sighting: Sighting) -> None:
        try:
            await self._pictures.add_to(sighting)
        finally:
            self._with_pictures.subtract([sighting.post.community, ""])
            self._conclude(sighting)

    def _conclude(self, sighting: Sighting) -> None:
        for flagged in [sighting] if sighting.verdict.flagged else self.sprays.add(sighting):
            self._file(flagged)

    def _complain(self, what: str, community: str) -> None:
        if self._complaints.take((what, community)):
            log.warning("%s arrive faster than they can be checked in server %s. Some are skipped.", what, community)
