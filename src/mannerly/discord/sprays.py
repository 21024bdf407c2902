"""Notices one member posting the same thing in channel after channel, even where the models see no harm in it."""

from dataclasses import replace

from cachetools import LRUCache

from mannerly.discord.sightings import DISTINCTIVE, Sighting
from mannerly.verdict import Action, Finding

CHANNELS, SECONDS = 3, 60
_KEPT = 12
_SPRAYED = Finding("spam", 1.0, 0, 0, f"was posted in {CHANNELS} or more channels within a minute")


class Sprays:
    def __init__(self) -> None:
        self._recent = LRUCache[tuple[str, str], list[Sighting]](2_000)

    def copies_of(self, sighting: Sighting) -> list[Sighting]:
        """The author's other recent copies that were let through."""
        post = sighting.post
        recent = self._recent.get((post.community, post.author)) or ()
        return [one for one in recent if one.post.key != post.key and sighting.repeats(one.gist, one.pictures)]

    def forget(self, community: str, author: str) -> None:
        self._recent.pop((community, author), None)

    def add(self, sighting: Sighting) -> list[Sighting]:
        """Takes a post that was let through. If that makes a spray, gives the copies that are now to be reviewed."""
        post = sighting.post
        if post.sender != "member" or not post.key.isdigit():
            return []
        if not (sighting.pictures or len(sighting.text) >= DISTINCTIVE or "://" in sighting.text):
            return []
        recent = [one for one in self._recent.get((post.community, post.author)) or () if one.post.key != post.key]
        self._recent[post.community, post.author] = [*recent[1 - _KEPT :], sighting]
        timely = [one for one in recent if post.seen_at - one.post.seen_at <= SECONDS]
        if _spread([*timely, sighting]) < CHANNELS:
            return []
        copies = [*(one for one in timely if sighting.repeats(one.gist, one.pictures)), sighting]
        if _spread(copies) < CHANNELS:
            return []
        return [one for one in map(_sprayed, copies) if one.verdict.flagged]


def _spread(copies: list[Sighting]) -> int:
    return len({one.post.place for one in copies})


def _sprayed(sighting: Sighting) -> Sighting:
    memory = sighting.rules.memory
    verdict = memory.revise(sighting.text, replace(sighting.verdict, action=Action.REVIEW, findings=(_SPRAYED,)))
    for picture in sighting.pictures:
        verdict = memory.revise_picture(picture, verdict)
    # A spray alone is never clear, even if the memory holds something like it.
    return replace(sighting, verdict=replace(verdict, action=Action.REVIEW) if verdict.flagged else verdict)
