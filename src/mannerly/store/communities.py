"""How each community judges: its settings over the operator's policy, and its memory."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from mannerly.moderator import Moderator
from mannerly.policy.policy import Threshold
from mannerly.store.memory import Memory
from mannerly.store.store import Document, Store

REMEMBERED = 2_000
"""A community's memory holds its latest decisions."""
_LISTS = ("allow_words", "deny_words", "allow_domains", "block_domains")


class Community(NamedTuple):
    revision: int
    settings: Document
    moderator: Moderator
    memory: Memory


class Communities:
    """A community's settings are a JSON document, in which every key is optional.

    `preset` replaces the operator's. `thresholds`, as `{label: {"review": x, "remove": y}}`, replace the operator's for
    their labels. `allow_words`, `deny_words`, `allow_domains` and `block_domains` add to the operator's lists.
    `discord` belongs to the bot.
    """

    def __init__(self, store: Store, moderator: Moderator) -> None:
        self._store, self._base = store, moderator
        self._loaded: dict[str, Community] = {}
        # Communities with equal policies share a moderator, so their texts share batches.
        self._moderators = lru_cache(maxsize=256)(self._build)

    def get(self, community: str) -> Community:
        """Blocks. It is up to date with every process, and costs one small query while nothing has changed."""
        revision, loaded = max(self._store.revisions(community).values(), default=0), self._loaded.get(community)
        if not loaded or loaded.revision != revision:
            loaded = self._loaded[community] = self._load(community, revision)
        return loaded

    def moderator(self, settings: Mapping[str, Any]) -> Moderator:
        """The moderator for these settings. Raises `SettingsError` if they cannot be used."""
        own = {name: settings[name] for name in ("preset", "thresholds", *_LISTS) if settings.get(name)}
        if own.get("preset") == self._base.policy.preset:
            del own["preset"]
        return self._moderators(json.dumps(own, sort_keys=True)) if own else self._base

    def change(self, community: str, changes: Mapping[str, Any]) -> Document:
        """Replaces the given keys, unless the result cannot be used."""

        def changed(settings: Document) -> Document:
            self.moderator(settings := {**settings, **changes})
            return settings

        return self._store.change_settings(community, changed)

    def _load(self, community: str, revision: int) -> Community:
        settings = self._store.settings(community)
        return Community(
            revision, settings, self.moderator(settings), Memory(self._store.decided(community, REMEMBERED))
        )

    def _build(self, document: str) -> Moderator:
        own, base = json.loads(document), self._base.policy
        thresholds = {label: Threshold(**levels) for label, levels in own.get("thresholds", {}).items()}
        lists: dict[str, Any] = {name: [*getattr(base, name), *own.get(name, ())] for name in _LISTS}
        preset = own.get("preset", base.preset)
        return self._base.with_policy(
            replace(base, preset=preset, thresholds={**base.thresholds, **thresholds}, **lists)
        )
