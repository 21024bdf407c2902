"""What commands and buttons share: who may use them, and private answers."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeAlias

import discord

from mannerly.discord.faults import RefusedError, UnreachableError, log_failure
from mannerly.discord.limits import Limit
from mannerly.discord.quoting import clipped, quoted
from mannerly.discord.rest import asking_discord
from mannerly.errors import SettingsError, StoreError

if TYPE_CHECKING:
    from mannerly.discord.client import Bot

Interaction: TypeAlias = "discord.Interaction[Bot]"

MODERATOR, MANAGER = "manage_messages", "manage_guild"
_NAMES = {"manage_guild": "Manage Server", "moderate_members": "Timeout Members", "read_messages": "View Channel"}


def permission_name(permission: str) -> str:
    return _NAMES.get(permission) or permission.replace("_", " ").title()


async def begin(interaction: Interaction, *needed: str, limit: Limit | None = None) -> str:
    """Checks the user, and tells Discord within its three seconds that an answer is coming. Gives the server's id."""
    for permission in needed:
        if not _has(interaction, permission):
            raise RefusedError(f"You need the {permission_name(permission)} permission in this server for that.")
    if limit and not limit.take((interaction.guild_id, interaction.user.id)):
        raise RefusedError("You have done that a lot just now. Please try again in a few minutes.")
    with asking_discord():
        await interaction.response.defer(ephemeral=True, thinking=True)
    return str(interaction.guild_id)


async def say(interaction: Interaction, text: str = "", **message: Any) -> None:
    """Only the user sees it."""
    send: Any = interaction.followup.send if interaction.response.is_done() else interaction.response.send_message
    with asking_discord():
        await send(clipped(text, 2_000), ephemeral=True, allowed_mentions=discord.AllowedMentions.none(), **message)


async def explain(interaction: Interaction, error: BaseException) -> None:
    if isinstance(error, RefusedError | UnreachableError):
        text = str(error)
    elif isinstance(error, SettingsError):
        text = f"Nothing was changed. {quoted(str(error), 500)}"
    else:
        log_failure("answer a command or a button", error)
        text = "My database is busy. Please try again." if isinstance(error, StoreError) else "Something went wrong."
    with suppress(RefusedError, UnreachableError):
        await say(interaction, text)


def _has(interaction: Interaction, permission: str) -> bool:
    """Discord sends the permissions in one channel, but cases and settings concern the whole server."""
    member, channel, here = interaction.user, interaction.channel, interaction.permissions
    if not isinstance(member, discord.Member) or not (here.administrator or getattr(here, permission)):
        return False
    overwrites = getattr(channel.parent if isinstance(channel, discord.Thread) else channel, "overwrites", {})
    granted_here = any(getattr(overwrite, permission) for overwrite in overwrites.values())
    return not granted_here or bool(getattr(member.guild_permissions, permission))
