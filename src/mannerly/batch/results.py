"""Judged rows. A verdict travels as its JSON text, which is cheap to pass between processes, to save and to print."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from mannerly.batch.inputs import Message
from mannerly.batch.table import as_json, without_clash
from mannerly.moderator import Moderator


class Results(NamedTuple):
    rows: list[dict[str, Any]]
    verdicts: list[str]
    outcomes: Counter[str]
    """How many rows had each action, or an `error`."""
    resumed: int
    """How many verdicts an earlier run had saved."""


def texts_to_judge(batch: list[Message]) -> list[str]:
    return [text for _, text, error in batch if not error]


def verdicts_on(texts: list[str], moderator: Moderator, rewrite: bool) -> list[str]:
    return [
        as_json(verdict.to_dict() | {"rewrite": moderator.rewrite(text, verdict)} if rewrite else verdict.to_dict())
        for text, verdict in zip(texts, moderator.check_many(texts), strict=True)
    ]


def results_of(batch: list[Message], verdicts: list[str], resumed: int = 0) -> Results:
    outcomes = Counter(verdict.split('"', 4)[3] for verdict in verdicts)  # Each starts with {"action": "...
    outcomes += Counter(error=len(batch) - len(verdicts))
    judged = iter(verdicts)
    verdicts = [as_json({"error": error}) if error else next(judged) for _, _, error in batch]
    return Results([fields for fields, _, _ in batch], verdicts, outcomes, resumed)


@dataclass(frozen=True)
class Layout:
    """The columns of a table: the input's, and then the verdict's."""

    types: dict[str, set[Any]]
    """It is complete only once every row has been read."""
    labels: Sequence[str]
    with_rewrites: bool

    @property
    def added(self) -> list[str]:
        names = ("action", *self.labels, "findings", "notes", "error", *["rewrite"] * self.with_rewrites)
        return [f"verdict_{name}" for name in names]

    @property
    def header(self) -> list[str]:
        return [*without_clash(self.types, self.added), *self.added]

    @property
    def all_types(self) -> list[set[Any]]:
        scores = {f"verdict_{label}" for label in self.labels}
        return [*self.types.values(), *({float if name in scores else str} for name in self.added)]

    def input_columns(self, rows: list[dict[str, Any]]) -> list[Sequence[Any]]:
        return [[fields.get(name) for fields in rows] for name in self.types]

    def verdict_columns(self, verdicts: list[str]) -> list[Sequence[Any]]:
        rows = map(self._cells, json.loads(f"[{','.join(verdicts)}]"))
        return list(islice(zip(*rows, strict=True), len(self.added)))

    def _cells(self, verdict: dict[str, Any]) -> list[Any]:
        if "error" in verdict:
            return [None] * (len(self.labels) + 3) + [verdict["error"], None]
        findings = json.dumps(verdict["findings"]) if verdict["findings"] else "[]"
        notes = "; ".join(verdict.get("notes", ())) or None
        return [verdict["action"], *verdict["scores"].values(), findings, notes, None, verdict.get("rewrite")]
