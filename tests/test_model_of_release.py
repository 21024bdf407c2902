"""A folder that version 0.1.0 trained still opens, and gives the scores that it gave then."""

from pathlib import Path

import pytest

from mannerly import Moderator

FIXTURE = Path(__file__).with_name("fixtures") / "model-1"
# The action, and the scores for neither, spoiler and trade.
VERDICTS = {
    "wow the butler is the killer": ("review", [0.010, 0.989, 0.006]),
    "hey selling my sword for gold": ("review", [0.005, 0.008, 0.987]),
    "yes see you at lunch": ("allow", [0.992, 0.005, 0.005]),
    "the butler sleeps all day": ("allow", [0.929, 0.060, 0.003]),
    "the weather is lovely " * 40 + "the butler is the killer": ("review", [0.593, 0.670, 0.001]),
}


def test_its_thresholds_and_verdicts():
    moderator = Moderator(model=FIXTURE)
    assert moderator.policy.own_harms == ["spoiler", "trade"]
    assert moderator.policy.flag_from["spoiler"] == 0.496468
    for verdict, (action, scores) in zip(moderator.check_many(VERDICTS), VERDICTS.values(), strict=True):
        assert verdict.action == action
        assert [verdict.scores[label] for label in ("neither", "spoiler", "trade")] == pytest.approx(scores, abs=0.01)
