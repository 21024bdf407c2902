"""Each server's settings, as the bot applies them."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from mannerly.discord.faults import log
from mannerly.errors import SettingsError
from mannerly.moderator import Moderator
from mannerly.store import Communities, Community, Memory, Store
from mannerly.store.store import Document

STRIKE_LASTS = timedelta(days=14)
_TIMEOUTS = (None, None, timedelta(minutes=10), timedelta(hours=1), timedelta(days=1))


def timeout_for(strike: int, given_at: datetime) -> str | None:
    """When the timeout for the strike of this number ends, if it brings one."""
    length = _TIMEOUTS[min(strike, len(_TIMEOUTS)) - 1]
    return (given_at + length).isoformat() if length else None


class Mode(StrEnum):
    OFF = "off"
    WATCH = "watch"
    WARN = "warn"
    ENFORCE = "enforce"


class Rules(NamedTuple):
    mode: Mode
    moderator: Moderator
    memory: Memory


class Server:
    """The bot's own settings are `{"mode", "alerts", "exempt": [role], "channels": {id: {"mode", "preset"}}}`."""

    def __init__(self, community: Community, moderator_for: Callable[[Document], Moderator]) -> None:
        self.revision, self.settings = community.revision, community.settings
        own = self.settings.get("discord", {})
        self.alerts: str | None = own.get("alerts")
        self.exempt: frozenset[str] = frozenset(own.get("exempt", ()))
        self.channels: dict[str, Document] = own.get("channels", {})
        self.rules = Rules(Mode(own.get("mode", Mode.WARN)), community.moderator, community.memory)
        presets = {channel["preset"] for channel in self.channels.values() if "preset" in channel}
        self._moderators = {preset: moderator_for(self.settings | {"preset": preset}) for preset in presets}

    def rules_in(self, places: Sequence[str], roles: Iterable[str] = ()) -> Rules:
        """`places` goes outward, from a thread to its channel to its category, and the nearest override wins."""
        rules = self.rules
        for override in filter(None, map(self.channels.get, reversed(places))):
            moderator = self._moderators.get(override.get("preset"), rules.moderator)
            rules = rules._replace(mode=Mode(override.get("mode", rules.mode)), moderator=moderator)
        return rules if self.exempt.isdisjoint(roles) else rules._replace(mode=Mode.OFF)


class Servers:
    """Kept in memory, so that judging never waits for the database."""

    def __init__(self, store: Store, moderator: Moderator, is_ours: Callable[[str], bool]) -> None:
        self._store, self._is_ours = store, is_ours
        self._communities = Communities(store, moderator)
        self._default = Server(Community(0, {}, moderator, Memory()), self._communities.moderator)
        self._known: dict[str, Server] = {}
        self._tried: dict[str, int] = {}

    def __getitem__(self, community: str) -> Server:
        return self._known.get(community, self._default)

    async def refresh(self, community: str | None = None) -> None:
        """Takes up what any process has changed, in one server or in all."""
        for name, revision in (await asyncio.to_thread(self._store.revisions, community)).items():
            if revision > self._tried.get(name, 0) and self._is_ours(name):
                try:
                    server = await asyncio.to_thread(self._load, name)
                    self._known[name] = max(self[name], server, key=lambda loaded: loaded.revision)
                except SettingsError as error:
                    log.error("The settings of server %s cannot be used. %s", name, error)
                self._tried[name] = revision

    async def change(self, community: str, change: Callable[[Document, Document], None]) -> Server:
        """`change` edits the settings, and the bot's own part of them, in place."""

        def changed(settings: Document) -> Document:
            change(settings, settings.setdefault("discord", {}))
            self._communities.moderator(settings)  # Raises if they cannot be used.
            return settings

        await asyncio.to_thread(self._store.change_settings, community, changed)
        await self.refresh(community)
        return self[community]

    def _load(self, community: str) -> Server:
        return Server(self._communities.get(community), self._communities.moderator)
