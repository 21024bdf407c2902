"""What an architecture is given, and what it must do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from mannerly.models.own import Files
from mannerly.workbench.rows import Array, Rows

Knobs = Mapping[str, float]


@dataclass(frozen=True)
class Lesson:
    """Its texts are already read and cleaned."""

    rows: Rows
    weights: Array
    """For each row and label; 0 where the label is unknown."""
    repeats: Array
    """How often each row is seen in an epoch, on average."""
    held_out: Rows
    seed: int
    base: str
    epochs: int | None

    def drawn(self, rng: np.random.Generator) -> Array:
        """The rows of one epoch, shuffled. Fractions are carried from row to row, so chance cannot change the total."""
        order = rng.permutation(len(self.rows))
        counts = np.diff((self.repeats[order].cumsum() + rng.random()).astype(int), prepend=0)
        return rng.permutation(np.repeat(order, counts))


class Architecture(Protocol):
    @property
    def choices(self) -> Mapping[str, Sequence[float]]:
        """The values that a search may try for each knob. The first is the default."""

    def fit(self, lesson: Lesson, knobs: Knobs, work: Path) -> Files:
        """The files of a member of a model folder. `work` keeps whatever lets an interrupted fit go on."""
