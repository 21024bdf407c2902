"""What a click does. A button's id is `mannerly:<verb>:<case id>`, or the message's id on a member's button."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from functools import partial

import discord

from mannerly.discord import alerts
from mannerly.discord.actions import reason
from mannerly.discord.casefile import CaseFile, Fate
from mannerly.discord.commands import list_cases
from mannerly.discord.faults import RefusedError
from mannerly.discord.interactions import MODERATOR, Interaction, begin, say
from mannerly.discord.quoting import clipped, quoted
from mannerly.discord.rest import asking_discord
from mannerly.store import Case, Decision, Status

_BUTTON = re.compile(r"mannerly:([a-z]+):(name|(?:title:)?[0-9]{1,20})")
_TIMEOUT = timedelta(hours=1)
_SANCTIONS = {"timeout": "moderate_members", "kick": "kick_members", "ban": "ban_members"}


async def click(interaction: Interaction) -> None:
    if not (button := _BUTTON.fullmatch(str(dict(interaction.data or {}).get("custom_id")))):
        return
    verb, number, bot = button[1], button[2], interaction.client
    if verb in _FOR_AUTHORS:
        await begin(interaction, limit=bot.requests)
        file = await asyncio.to_thread(bot.docket.about, number, str(interaction.user.id))
        if not file or interaction.guild_id not in (None, int(file.case.community)):
            raise RefusedError("Only the message's author can use this button, while its text is still kept.")
        await _FOR_AUTHORS[verb](interaction, file)
    elif verb == "older":
        await list_cases(interaction, await begin(interaction, MODERATOR), before=int(number))
    elif verb in _FOR_MODERATORS:
        community = await begin(interaction, _SANCTIONS.get(verb, MODERATOR))
        file = await asyncio.to_thread(bot.docket.read, community, min(int(number), 2**31 - 1))
        if not file:
            raise RefusedError("This server has no such case. It may have expired.")
        await _FOR_MODERATORS[verb](interaction, file)


async def _polite(interaction: Interaction, file: CaseFile) -> None:
    typed = _typed(file.case)
    polite = await interaction.client.rewrite(file.case.community, typed)
    if polite and polite != typed:
        await say(interaction, f"You could say:\n>>> {polite}", suppress_embeds=True)
    else:
        await say(
            interaction, "I found no polite way to say that. Try saying what you need, and not what you think of them."
        )


async def _appeal(interaction: Interaction, file: CaseFile) -> None:
    if file.overturned:
        raise RefusedError("The moderators have already decided that this was not abuse.")
    if "appealed" in file.progress:
        raise RefusedError("You have already appealed this.")
    await _ask(interaction, file.case, {"appealed": datetime.now(UTC).isoformat()})
    await say(interaction, "Your appeal has gone to the moderators.")


async def _show(interaction: Interaction, file: CaseFile) -> None:
    await say(interaction, embed=alerts.case_embed(file, alerts.LONG), view=alerts.case_buttons(file, alerts.LONG))


async def _decide(decision: Decision, interaction: Interaction, file: CaseFile, *, delete: bool = False) -> None:
    bot, case = interaction.client, file.case
    decided = await asyncio.to_thread(bot.store.decide, case.community, case.id, decision, str(interaction.user.id))
    await bot.servers.refresh(case.community)
    if delete:
        await _ask(interaction, case, {}, delete=True)
    bot.follow(case.community, case.id)
    answers = {
        Decision.CONFIRM: f"Case {case.id} is confirmed. I will treat messages like it as clear cases.",
        Decision.NOT_ABUSE: f"Case {case.id} is not abuse. I am lifting any strike and timeout that it caused.",
        Decision.ERASE: f"The text of case {case.id} is erased.",
    }
    repost = [("Repost the message", "repost", case.id)] * alerts.can_repost(file._replace(case=decided or case))
    await say(interaction, answers[decision], view=alerts.buttons([repost]))


async def _repost(interaction: Interaction, file: CaseFile) -> None:
    case = file.case
    if not alerts.can_repost(file):
        raise RefusedError("Only a deleted message that is not abuse can be reposted, and only once.")
    place = next(copy.place for copy in file.copies if copy.fate is Fate.REMOVED)
    embed = discord.Embed(description=clipped(_typed(case) or case.text or "", 4_096), timestamp=case.created_at)
    heading = f"A moderator has restored this message from {quoted(case.author_name or 'a member', 100)}."
    await interaction.client.actions.send(place, content=heading, embed=embed, nonce=f"r{case.id}")
    await _ask(interaction, case, {"reposted": str(interaction.user.id)})
    await say(interaction, f"Reposted in <#{place}>.")


async def _time_out(interaction: Interaction, file: CaseFile) -> None:
    bot, case, member = interaction.client, file.case, await _outranked(interaction, file)
    running = await asyncio.to_thread(bot.docket.timeout, case.community, member)
    until = max((datetime.now(UTC) + _TIMEOUT).isoformat(), running or "")
    await bot.actions.time_out(case, until)
    await _ask(interaction, case, {"timeout": until, "timed_out": until, "timeout_refused": False})
    await say(interaction, f"<@{member}> is timed out until {discord.utils.format_dt(datetime.fromisoformat(until))}.")
    await bot.actions.offer_appeal(file)


async def _expel(deed: str, interaction: Interaction, file: CaseFile) -> None:
    http, case, member = interaction.client.http, file.case, await _outranked(interaction, file)
    why = f"{reason(case)}, by moderator {interaction.user.id}"
    with asking_discord():
        if deed == "kicked":
            await http.kick(member, case.community, reason=why)
        else:
            await http.ban(member, case.community, delete_message_seconds=0, reason=why)
    await say(interaction, f"<@{member}> was {deed}.")
    await _ask(interaction, case, {deed: str(interaction.user.id)})


async def _outranked(interaction: Interaction, file: CaseFile) -> str:
    """The case's member. Discord compares their rank only with the bot's, so the moderator's is compared here."""
    case, guild, moderator = file.case, interaction.guild, interaction.user
    if not (case.author and guild and isinstance(moderator, discord.Member)) or case.status is Status.NOT_ABUSE:
        raise RefusedError("This case no longer has a member to act on.")
    held = await interaction.client.actions.roles_of(case.community, case.author)
    roles = filter(None, (guild.get_role(int(role)) for role in held))
    if moderator.id != guild.owner_id and any(role >= moderator.top_role for role in roles):
        raise RefusedError("That member's highest role is not below yours.")
    return case.author


async def _ask(interaction: Interaction, case: Case, progress: dict[str, object], *, delete: bool = False) -> None:
    await asyncio.to_thread(interaction.client.docket.ask, case, progress, delete=delete)
    interaction.client.follow(case.community, case.id)


def _typed(case: Case) -> str:
    return (case.text or "")[: case.details.get("typed", 0)]


_FOR_AUTHORS = {"polite": _polite, "appeal": _appeal}
_FOR_MODERATORS: dict[str, Callable[[Interaction, CaseFile], Awaitable[None]]] = {
    "show": _show,
    "confirm": partial(_decide, Decision.CONFIRM),
    "delete": partial(_decide, Decision.CONFIRM, delete=True),
    "clear": partial(_decide, Decision.NOT_ABUSE),
    "erase": partial(_decide, Decision.ERASE),
    "repost": _repost,
    "timeout": _time_out,
    "kick": partial(_expel, "kicked"),
    "ban": partial(_expel, "banned"),
}
