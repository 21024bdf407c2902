"""Whether a model trained on moderators' decisions should replace the current one."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from mannerly.moderator import Moderator
from mannerly.workbench.rows import Rows

_ORDINARY = Path(__file__).with_name("ordinary.txt").read_text(encoding="utf-8").splitlines()[1:]
_CHANCE = 0.05
_ORDINARY_SLACK = 0.01


def with_ordinary_talk(cases: Rows, seed: int) -> Rows:
    """Cases are all suspect, so a model that saw nothing else would flag ordinary talk. A fifth become test rows."""
    rows = cases.plus(_ORDINARY, np.zeros((len(_ORDINARY), len(cases.labels))))
    return replace(rows, splits=np.where(rows.folds(5, seed) == 0, "test", "train"))


def compared(current: Moderator, new: Moderator, rows: Rows) -> tuple[bool, list[str]]:
    """On test rows, which neither taught the new model nor chose its thresholds."""
    rows = rows[(rows.splits == "test") & ~np.isnan(rows.harmful)]
    rows = rows[np.unique(rows.keys, return_index=True)[1]]
    harmful, ordinary = rows.harmful == 1, np.isin(np.array(rows.texts, object), np.array(_ORDINARY, object))
    cleared = ~harmful & ~ordinary
    before, after = (
        np.array([verdict.flagged for verdict in moderator.check_many(rows.texts)]) != harmful
        for moderator in (current, new)
    )
    lines = [f"On {(~ordinary).sum():,} held-out cases and {ordinary.sum()} ordinary messages:"]
    for name, wrong in ("current", before), ("new", after):
        lines.append(
            f"  the {name} model misses {wrong[harmful].sum()} of {harmful.sum()} confirmed cases, and flags "
            f"{wrong[cleared].sum()} of {cleared.sum()} cleared ones and {wrong[ordinary].sum()} ordinary messages"
        )
    mended, broken = int((before & ~after).sum()), int((after & ~before).sum())
    slack = _ORDINARY_SLACK * ordinary.sum()
    if after[cleared].sum() > before[cleared].sum() or after[ordinary].sum() > before[ordinary].sum() + slack:
        return False, [*lines, "Not recommended: the new model raises more false alarms."]
    if not mended or binomtest(mended, mended + broken, alternative="greater").pvalue > _CHANCE:
        return False, [*lines, "Not recommended: these cases do not show that the new model is better."]
    return True, [*lines, "Recommended: the new model makes fewer mistakes, by more than chance explains."]
