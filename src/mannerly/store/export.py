"""Moderators' decisions as a training file."""

import heapq
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, TextIO

from mannerly.labels import HARMS
from mannerly.store.cases import Case, Status
from mannerly.store.store import Store

_LABELS = (*HARMS, "insult")
_ABUSE = ("abuse", "threat", "identity_hate", "insult")


def export(store: Store, file: TextIO, community: str | None = None, *, with_discord: bool = False) -> Counter[str]:
    """Writes JSON Lines, and counts the cases that were `written` and `withheld`."""
    counts = Counter[str]()
    decided = (_learnable(store, community, status) for status in (Status.CONFIRMED, Status.NOT_ABUSE))
    for case in heapq.merge(*decided, key=lambda case: -case.id):
        if case.source == "discord" and not with_discord:
            counts["withheld"] += 1
        else:
            print(json.dumps(_example(case)), file=file)
            counts["written"] += 1
    return counts


def _learnable(store: Store, community: str | None, status: Status) -> Iterator[Case]:
    """Only with a status does a page come straight from an index. Without, each would sort the whole community."""
    before = None
    while page := store.cases(community, status=status, before=before, limit=1_000):
        yield from (case for case in page if case.text and case.is_about_text)
        before = page[-1].id


def _example(case: Case) -> dict[str, Any]:
    """A confirmation says nothing about the labels that the case did not name, so those are null."""
    if case.status is Status.NOT_ABUSE:
        return {"text": case.text, "harmful": 0} | dict.fromkeys(_LABELS, 0)
    named = (case.label, "abuse") if case.label in _ABUSE else (case.label,)
    return {"text": case.text, "harmful": 1} | {label: 1 if label in named else None for label in _LABELS}
