"""Labelled messages in memory, and the ways to part them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_NOT_WORD = re.compile(r"[\W_]+")


def text_key(text: str) -> int:
    """Equal for texts that differ only in case, spacing and punctuation."""
    plain = _NOT_WORD.sub("", text.casefold()) or text
    return int.from_bytes(blake2b(plain.encode(errors="replace"), digest_size=8).digest())


@dataclass(frozen=True)
class Rows:
    texts: list[str]
    targets: Array
    """A column for each label: 1, 0, or NaN where it is unknown."""
    labels: list[str]
    harmless: frozenset[str]
    """The labels that never flag a message."""
    weights: Array
    """How many messages each row stands for when a model is measured."""
    splits: Array
    """`train`, `dev` or `test`."""

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, chosen: Array) -> "Rows":
        places = np.arange(len(self))[chosen]
        texts = [self.texts[place] for place in places]
        return replace(
            self, texts=texts, targets=self.targets[places], weights=self.weights[places], splits=self.splits[places]
        )

    def plus(self, texts: Sequence[str], targets: Array) -> "Rows":
        """With more rows to train on."""
        return replace(
            self,
            texts=[*self.texts, *texts],
            targets=np.vstack([self.targets, targets]),
            weights=np.append(self.weights, np.ones(len(texts))),
            splits=np.append(self.splits, np.full(len(texts), "train")),
        )

    @cached_property
    def keys(self) -> Array:
        return np.fromiter(map(text_key, self.texts), np.uint64, len(self))

    @cached_property
    def harmful(self) -> Array:
        """1 if a row has any label that flags, 0 if it is known to have none, and otherwise NaN."""
        targets = self.targets[:, [label not in self.harmless for label in self.labels]]
        return np.where((targets == 1).any(axis=1), 1.0, targets.sum(axis=1))

    @property
    def are_classes(self) -> bool:
        """Whether each row has exactly one of several labels."""
        return len(self.labels) > 1 and bool((self.targets.sum(axis=1) == 1).all())

    def folds(self, count: int, seed: int) -> Array:
        """A fold for each row. Repeats of a text share one, and each label is spread evenly, the rarest first."""
        _, firsts, text_of_row = np.unique(self.keys, return_index=True, return_inverse=True)
        positive = self.targets[firsts] == 1
        rarest = np.where(positive, positive.sum(axis=0) + np.linspace(0, 0.5, len(self.labels)), np.inf).min(axis=1)
        order = np.lexsort([np.random.default_rng(seed).random(len(firsts)), rarest])
        return np.asarray((np.argsort(order) % count)[text_of_row])
