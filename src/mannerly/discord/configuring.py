"""The commands that change a server's settings."""

from collections.abc import Iterator
from typing import Literal

import discord
from discord import app_commands

from mannerly.discord.actions import is_public
from mannerly.discord.faults import RefusedError
from mannerly.discord.interactions import MANAGER, Interaction, begin, permission_name, say
from mannerly.discord.quoting import quoted
from mannerly.discord.rules import Mode
from mannerly.links.lists import parse_entry
from mannerly.store.store import Document

NEEDED = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    read_message_history=True,
    manage_messages=True,
    moderate_members=True,
)
_OPTIONAL = discord.Permissions(kick_members=True, ban_members=True, manage_nicknames=True, manage_threads=True)
_FOR_ALERTS = discord.Permissions(view_channel=True, send_messages=True, embed_links=True)
_MODES = {
    Mode.WATCH: "I only alert moderators",
    Mode.WARN: "I alert moderators and answer clear cases, and delete nothing",
    Mode.ENFORCE: "I also delete clear cases, and give strikes and timeouts",
}
_MOST_ENTRIES, _LONGEST_ENTRY = 1_000, 100


@app_commands.describe(
    alert_channel="A channel that only moderators can read.",
    mode="watch alerts moderators, warn also answers in the channel, enforce also deletes.",
    preset="How readily a message is flagged.",
)
async def setup(
    interaction: Interaction,
    alert_channel: discord.TextChannel | None = None,
    mode: Literal["watch", "warn", "enforce"] | None = None,
    preset: Literal["lenient", "balanced", "strict"] | None = None,
) -> None:
    """Choose the alert channel, mode and preset, and check my permissions."""

    def change(settings: Document, own: Document) -> None:
        _set(settings, preset=preset)
        _set(own, mode=mode, alerts=str(alert_channel.id) if alert_channel else None)

    await interaction.client.servers.change(await begin(interaction, MANAGER), change)
    await _show_settings(interaction)


@app_commands.describe(
    channel="A channel, a forum or a whole category.", mode="off checks nothing there.", preset="Its own preset."
)
async def channel(
    interaction: Interaction,
    channel: app_commands.AppCommandChannel,
    mode: Literal["default", "off", "watch", "warn", "enforce"] | None = None,
    preset: Literal["default", "lenient", "balanced", "strict"] | None = None,
) -> None:
    """Give one channel its own mode or preset."""

    def change(_: Document, own: Document) -> None:
        overrides = own.setdefault("channels", {})
        _set(overrides.setdefault(str(channel.id), {}), mode=mode, preset=preset)
        own["channels"] = {place: override for place, override in overrides.items() if override}

    await interaction.client.servers.change(await begin(interaction, MANAGER), change)
    await _show_settings(interaction)


@app_commands.describe(role="Its members' messages are not checked.", exempt="False checks them again.")
async def exempt(interaction: Interaction, role: discord.Role, exempt: bool = True) -> None:
    """Leave a role's members unchecked."""

    def change(_: Document, own: Document) -> None:
        own["exempt"] = [one for one in own.get("exempt", ()) if one != str(role.id)] + [str(role.id)] * exempt

    if role.is_default():
        raise RefusedError("Everyone cannot be exempt. `/mannerly channel` can turn checks off in a channel.")
    await interaction.client.servers.change(await begin(interaction, MANAGER), change)
    await _show_settings(interaction)


@app_commands.rename(which="list")
@app_commands.describe(
    which="The list to show or change.", add="Entries, with commas between.", remove="Entries, with commas between."
)
async def words(
    interaction: Interaction,
    which: Literal["deny_words", "allow_words", "block_domains", "allow_domains"],
    add: str = "",
    remove: str = "",
) -> None:
    """Show or change this server's lists of words and domains."""

    def change(settings: Document, _: Document) -> None:
        if which.endswith("domains") and (wrong := [entry for entry in _entries(add) if not parse_entry(entry)]):
            raise RefusedError(f"{quoted(wrong[0], _LONGEST_ENTRY)} is not a domain. Put commas between entries.")
        entries = {entry.casefold(): entry for entry in (*settings.get(which, ()), *_entries(add))}
        unwanted = {entry.casefold() for entry in _entries(remove)}
        settings[which] = [entry for folded, entry in entries.items() if folded not in unwanted]
        if add and (len(settings[which]) > _MOST_ENTRIES or max(map(len, _entries(add)), default=0) > _LONGEST_ENTRY):
            raise RefusedError(f"A list holds {_MOST_ENTRIES:,} entries, of {_LONGEST_ENTRY} characters at most.")

    server = await interaction.client.servers.change(await begin(interaction, MANAGER), change)
    entries = server.settings.get(which, [])
    await say(interaction, f"Entries in `{which}`: {len(entries)}\n{quoted(', '.join(reversed(entries)), 1_900)}")


def _entries(typed: str) -> list[str]:
    return [entry.strip() for entry in typed.split(",") if entry.strip()]


def _set(document: Document, **choices: str | None) -> None:
    for name, choice in choices.items():
        if choice == "default":
            document.pop(name, None)
        elif choice:
            document[name] = choice


async def _show_settings(interaction: Interaction) -> None:
    bot, community = interaction.client, str(interaction.guild_id)
    server, alerts = bot.servers[community], bot.actions.alert_channel(community)
    lines = [
        f"**Mode:** {server.rules.mode} ({_MODES[server.rules.mode]})",
        f"**Preset:** {server.rules.moderator.policy.preset}",
        f"**Alerts:** {alerts.mention if alerts else 'no channel yet. `/mannerly queue` lists the open cases.'}",
        *(_problems(interaction.guild, alerts) if interaction.guild else ()),
    ]
    if server.exempt:
        lines.append("**Exempt:** " + ", ".join(f"<@&{role}>" for role in sorted(server.exempt)))
    lines += (f"<#{place}>: {', '.join(override.values())}" for place, override in server.channels.items())
    await say(interaction, "\n".join(lines))


def _problems(guild: discord.Guild, alerts: discord.abc.GuildChannel | None) -> Iterator[str]:
    def lacking(wanted: discord.Permissions, held: discord.Permissions) -> str:
        return ", ".join(permission_name(name) for name, is_set in wanted & ~held if is_set)

    me = guild.me
    if missing := lacking(NEEDED, me.guild_permissions):
        yield f"⚠️ I am missing these permissions: {missing}."
    if alerts and (missing := lacking(_FOR_ALERTS, alerts.permissions_for(me))):
        yield f"⚠️ In {alerts.mention} I am missing: {missing}."
    if alerts and is_public(alerts):
        yield f"⚠️ Everyone can read {alerts.mention}, so alerts there show no text. Choose a private channel."
    if unseen := [channel.mention for channel in guild.text_channels if not channel.permissions_for(me).view_channel]:
        yield f"I cannot see, and so do not check: {', '.join(unseen[:10])}{' and more' * (len(unseen) > 10)}."
    if missing := lacking(_OPTIONAL, me.guild_permissions):
        yield f"Optional, for the Kick and Ban buttons and for replacing names and thread titles: {missing}."
