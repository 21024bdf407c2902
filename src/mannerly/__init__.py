"""A self-hosted moderator for online communities."""

from mannerly.attachments import picture_hash
from mannerly.errors import MannerlyError, ModelError, SettingsError, TextTooLongError
from mannerly.moderator import Moderator
from mannerly.policy.policy import Policy, Threshold
from mannerly.rewriting.llm import LLM
from mannerly.verdict import Action, Finding, Verdict

__all__ = [
    "LLM",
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
