"""Presets, thresholds and word lists."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from math import inf
from pathlib import Path

from mannerly.errors import SettingsError
from mannerly.labels import HARMS, LABELS
from mannerly.models.folder import ModelFolder
from mannerly.verdict import Action


@dataclass(frozen=True)
class Threshold:
    """The least score for each action. None means that the label never leads to that action."""

    review: float | None = None
    remove: float | None = None

    def __post_init__(self) -> None:
        for level in (self.review, self.remove):
            if level is not None and not 0 < level <= 1:
                raise SettingsError(f"A threshold must be above 0 and at most 1, not {level}.")
        if self.review and self.remove and self.review > self.remove:
            raise SettingsError(f"The review threshold ({self.review}) is above the remove threshold ({self.remove}).")


def _for_harm(threshold: Threshold) -> dict[str, Threshold]:
    return dict.fromkeys(HARMS, threshold)


PRESETS = {
    "lenient": _for_harm(Threshold(0.8, 0.97)),
    # Friendly text around an insult lowers `abuse` more than it lowers `insult`.
    "balanced": _for_harm(Threshold(0.55, 0.9)) | {"insult": Threshold(0.7)},
    "strict": _for_harm(Threshold(0.4, 0.8))
    | {"insult": Threshold(0.5), "obscene": Threshold(0.4, 0.7), "toxic": Threshold(0.6)},
}


Presets = Mapping[str, Mapping[str, Threshold]]


def own_presets(model: Path | None) -> Presets:
    """The thresholds that a model from `mannerly train` suggests for its labels. Other models have none."""
    if model is None or "presets" not in (folder := ModelFolder(model)):
        return {}
    return {
        name: {label: Threshold(**levels) for label, levels in preset.items()}
        for name, preset in folder["presets"].items()
    }


@dataclass(frozen=True)
class Policy:
    preset: str = "balanced"
    thresholds: Mapping[str, Threshold] = field(default_factory=dict)
    """Each replaces the preset's threshold for its label."""
    allow_words: Sequence[str] = ()
    """Words and phrases that the models do not see."""
    deny_words: Sequence[str] = ()
    """Words and phrases that remove a message."""
    allow_domains: Sequence[str] = ()
    block_domains: Sequence[str] = ()
    scam_pictures: Sequence[str] = ()
    """Hashes of pictures that moderators confirmed as scams, from `mannerly.picture_hash`."""
    own_presets: Presets = field(default_factory=dict)
    """A `Moderator` fills this in from its model."""

    def __post_init__(self) -> None:
        require_known("preset", self.preset, PRESETS)
        for label, levels in self.thresholds.items():
            require_known("label", label, self.labels)
            if not isinstance(levels, Threshold):
                raise SettingsError(f"The threshold for {label} must be like Threshold(review=0.5), not {levels!r}.")
        for name in ("allow_words", "deny_words", "allow_domains", "block_domains", "scam_pictures"):
            if isinstance(entries := getattr(self, name), str):
                raise SettingsError(f"{name} must be a list of strings, not one string.")
            if isinstance(entries, Iterator):  # Such as an open file, which a second reading would find empty.
                object.__setattr__(self, name, list(entries))
        for picture in self.scam_pictures:
            if not re.fullmatch("[0-9a-f]{256}", picture):
                raise SettingsError(f"{picture!r} is not a picture hash. `mannerly hash FILE` prints one.")

    @cached_property
    def presets(self) -> Presets:
        """A model's own labels take the place of all the bundled ones but `scam`."""
        return {name: {"scam": PRESETS[name]["scam"], **own} for name, own in self.own_presets.items()} or PRESETS

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The names of a verdict's scores, in their order."""
        return tuple(dict.fromkeys([*LABELS, *self.presets[self.preset]]))

    @cached_property
    def own_harms(self) -> list[str]:
        """The model's own labels that can flag a message."""
        return [label for label in self.own_presets.get(self.preset, ()) if self.flag_from[label] < inf]

    @cached_property
    def flag_from(self) -> dict[str, float]:
        """The least score at which each label flags a message."""
        return {label: level.review or level.remove or inf for label, level in self._levels.items()}

    @cached_property
    def _levels(self) -> dict[str, Threshold]:
        return {**dict.fromkeys(LABELS, Threshold()), **self.presets[self.preset], **self.thresholds}

    @cached_property
    def _rules(self) -> list[tuple[str, float, Action]]:
        """The severest come first."""
        removals = [(label, level.remove, Action.REMOVE) for label, level in self._levels.items() if level.remove]
        return removals + [
            (label, level.review, Action.REVIEW) for label, level in self._levels.items() if level.review
        ]

    def action(self, scores: Mapping[str, float]) -> Action:
        return next((action for label, least, action in self._rules if scores[label] >= least), Action.ALLOW)


def require_known(kind: str, name: str, choices: Iterable[str]) -> None:
    if name not in choices:
        close = get_close_matches(name.lower(), list(choices), n=1)
        hint = f'Did you mean "{close[0]}"?' if close else f"Choose from {', '.join(choices)}."
        raise SettingsError(f'There is no {kind} "{name}". {hint}')
