"""A self-hosted moderator for online communities."""

from mannerly.errors import MannerlyError, ModelError, SettingsError, TextTooLongError
from mannerly.moderator import Moderator, picture_hash
from mannerly.policy.policy import Policy, Threshold
from mannerly.verdict import Action, Finding, Verdict

__all__ = [
    "Action",
    "Finding",
    "MannerlyError",
    "ModelError",
    "Moderator",
    "Policy",
    "SettingsError",
    "TextTooLongError",
    "Threshold",
    "Verdict",
    "picture_hash",
]
