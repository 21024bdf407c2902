"""Perspective's attributes, as rising functions of our scores.

Its clients act from 0.8 or 0.9. Our default policy reviews from 0.55 and removes from 0.9. The curves line these up.
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

Scores = Mapping[str, float]

_raised = partial(np.interp, xp=np.array([0, 0.3, 0.55, 0.9, 1]), fp=np.array([0, 0.3, 0.7, 0.95, 1]))
_only_if_clear = partial(np.interp, xp=np.array([0, 0.55, 0.9, 1]), fp=np.array([0, 0.2, 0.9, 1]))
_SWEARING = 0.7
"""The most TOXICITY that rude words earn when they are aimed at nobody: under every client's threshold."""


def _harm(scores: Scores) -> float:
    return max(scores["abuse"], scores["threat"], scores["identity_hate"])


def _toxicity(scores: Scores) -> float:
    return max(float(_raised(max(_harm(scores), scores["insult"]))), _SWEARING * scores["toxic"])


def _from_label(label: str) -> Callable[[Scores], float]:
    return lambda scores: float(_raised(scores[label]))


_MAIN: dict[str, Callable[[Scores], float]] = {
    "TOXICITY": _toxicity,
    # Jigsaw's own severe_toxic marks heavy swearing, and stays near 0 for calm hate and threats.
    "SEVERE_TOXICITY": lambda scores: float(_only_if_clear(_harm(scores))),
    "IDENTITY_ATTACK": _from_label("identity_hate"),
    "INSULT": _from_label("insult"),
    "PROFANITY": lambda scores: scores["obscene"],
    "THREAT": _from_label("threat"),
}
ATTRIBUTES: dict[str, Callable[[Scores], float]] = {
    **_MAIN,
    **{f"{name}_EXPERIMENTAL": score for name, score in _MAIN.items()},
    "TOXICITY_FAST": _toxicity,
    "INFLAMMATORY": _toxicity,
    "OBSCENE": _MAIN["PROFANITY"],
    "ATTACK_ON_AUTHOR": _from_label("abuse"),
    "ATTACK_ON_COMMENTER": _from_label("abuse"),
    "SPAM": _from_label("scam"),
    "LIKELY_TO_REJECT": lambda scores: max(_toxicity(scores), float(_raised(scores["scam"]))),
}

_BRIDGING = (
    *("AFFINITY", "ALIENATION", "COMPASSION", "CURIOSITY", "FEARMONGERING", "GENERALIZATION", "MORAL_OUTRAGE"),
    *("NUANCE", "PERSONAL_STORY", "REASONING", "RESPECT", "SCAPEGOATING"),
)
NOT_JUDGED = {"SEXUALLY_EXPLICIT", "FLIRTATION", "INCOHERENT", "UNSUBSTANTIAL"} | {
    f"{name}_EXPERIMENTAL" for name in _BRIDGING
}
