"""What to train, and on which rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mannerly.errors import FileError, SettingsError
from mannerly.policy.policy import require_known
from mannerly.training.encoder import BASE
from mannerly.workbench.architectures import ARCHITECTURES
from mannerly.workbench.balance import METHODS
from mannerly.workbench.neural import MANY_ROWS, Neural
from mannerly.workbench.rows import Rows

FEWEST_ROWS, FEWEST_OF_A_KIND = 30, 5
_ENOUGH_FOR_A_TENTH = 5_000


@dataclass(frozen=True)
class Plan:
    architectures: Sequence[str] = ("encoder",)
    """Several are averaged."""
    clean: bool = False
    spell: bool = False
    balance: Sequence[str] = ()
    """With none named, `ways_to_balance` chooses."""
    ratio: float = 0.25
    epochs: int | None = None
    folds: int | None = None
    search: int = 1
    """How many settings to try for each architecture."""
    seed: int = 0
    base: str = BASE

    def __post_init__(self) -> None:
        if not self.architectures:
            raise SettingsError(f"--arch needs one of: {', '.join(ARCHITECTURES)}.")
        for name in self.architectures:
            require_known("architecture", name, ARCHITECTURES)
        for method in self.balance:
            require_known("way to balance", method, METHODS)
        if (self.clean or self.spell) and "encoder" in self.architectures:
            raise SettingsError("--clean and --spell are for the word-based models. The encoder reads whole sentences.")

    @property
    def has_networks(self) -> bool:
        return any(isinstance(ARCHITECTURES[name], Neural) for name in self.architectures)

    def ways_to_balance(self, rows: int) -> Sequence[str]:
        """Oversampling a large file would make a network's epochs several times as long."""
        return self.balance or ["undersample" if self.has_networks and rows > MANY_ROWS else "cluster-oversample"]


def parted(rows: Rows, seed: int) -> tuple[Rows, Rows]:
    """The rows to train on, and those held out. A file's test rows are in neither."""
    rows = rows[rows.splits != "test"]
    if len(rows) < FEWEST_ROWS:
        raise FileError(f"Training needs {FEWEST_ROWS} labelled rows that are not test rows, and has {len(rows)}.")
    require_both_kinds(rows, FEWEST_OF_A_KIND, "in the file")
    held = rows.splits == "dev"
    if not held.any():
        held = rows.folds(10 if len(rows) > _ENOUGH_FOR_A_TENTH else 5, seed) == 0
    taught = rows[~np.isin(rows.keys, rows.keys[held])]
    require_both_kinds(taught, 2, "that are not held out")
    return taught, rows[held]


def require_both_kinds(rows: Rows, fewest: int, where: str) -> None:
    for label, truth in zip(rows.labels, rows.targets.T, strict=True):
        yes, no = (len(np.unique(rows.keys[truth == side])) for side in (1, 0))
        if min(yes, no) < fewest:
            problem = "too few rows" if min(yes, no) else "only one class"
            raise FileError(
                f"The label {label!r} has {problem}: of the different texts {where}, {yes:,} have it and {no:,} do "
                f"not. It needs {fewest} of each. Add rows, or choose other --labels."
            )
