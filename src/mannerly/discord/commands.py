"""The commands for members, and those with which moderators look at cases."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Any

import discord
from discord import app_commands
from discord.utils import format_dt

from mannerly.discord import alerts
from mannerly.discord.faults import RefusedError
from mannerly.discord.interactions import MODERATOR, Interaction, begin, say
from mannerly.discord.posts import Part, Post, read_message
from mannerly.discord.quoting import quoted
from mannerly.store import Case, Status
from mannerly.verdict import Action

_PAGE = 10
_OUTCOMES = {
    Action.ALLOW: "That would pass.",
    Action.REVIEW: "That would go to the moderators for review.",
    Action.REMOVE: "That would count as a clear case.",
}


@app_commands.describe(text="What you would like to post. It is not stored.")
async def check(interaction: Interaction, text: str) -> None:
    """See privately what Mannerly makes of a text."""
    bot = interaction.client
    community, place = await begin(interaction, limit=bot.requests), str(interaction.channel_id)
    post = Post(community, place, "", "", "", [Part(text, "message")])
    [sighting] = await bot.watcher.judge([post], bot.rules_for(post))
    verdict = sighting.verdict
    lines = [_OUTCOMES[verdict.action]]
    if verdict.flagged:
        lines.append(alerts.reasons(text, verdict))
        is_scam = any(finding.label == "scam" for finding in verdict.findings)
        if not is_scam and (polite := await bot.rewrite(community, text)) and polite != text:
            lines.append(f"You could say: {quoted(polite, 900)}")
    await say(interaction, "\n".join(lines))


async def forget(interaction: Interaction) -> None:
    """Erase all text of yours that Mannerly keeps for this server."""
    bot = interaction.client
    community = await begin(interaction)
    count = await asyncio.to_thread(bot.store.forget, community, str(interaction.user.id))
    bot.watcher.sprays.forget(community, str(interaction.user.id))
    await bot.servers.refresh(community)
    await say(interaction, f"Cases erased: {count}. I keep no text of yours now. Any strike stays until it expires.")


async def report(interaction: Interaction, message: discord.Message) -> None:
    bot = interaction.client
    await begin(interaction, limit=bot.reports)
    data: Any = interaction.data
    post = read_message(data["resolved"]["messages"][str(message.id)] | {"guild_id": interaction.guild_id})
    if not post or bot.is_me(post.author):
        raise RefusedError("That message cannot be reported.")
    for sighting in await bot.watcher.reported(post, bot.rules_for(post)):
        bot.clerk.submit(sighting)
    await say(interaction, "Thank you. The moderators will look at it. They are not told who reported it.")


async def queue(interaction: Interaction) -> None:
    """List the open cases (moderators)."""
    await list_cases(interaction, await begin(interaction, MODERATOR))


async def list_cases(interaction: Interaction, community: str, before: int | None = None) -> None:
    bot = interaction.client
    found = await asyncio.to_thread(bot.store.cases, community, status=Status.OPEN, before=before, limit=_PAGE + 1)
    appeals = [] if before else await asyncio.to_thread(bot.docket.appeals, community)
    older = [("Older cases", "older", found[_PAGE - 1].id)] if len(found) > _PAGE else []
    shown = [*appeals[:5], *found[:_PAGE]]
    await _list(interaction, "Open cases, newest first:" if shown else "There are no open cases.", shown, older)


@app_commands.describe(member="Whose cases to list.")
async def history(interaction: Interaction, member: discord.User) -> None:
    """Show a member's strikes and latest cases (moderators)."""
    bot, author = interaction.client, str(member.id)
    community = await begin(interaction, MODERATOR)
    strikes = await asyncio.to_thread(bot.docket.strikes, community, author)
    found = await asyncio.to_thread(bot.store.cases, community, author=author, limit=_PAGE)
    await _list(interaction, f"Strikes of <@{author}>: {strikes}. {'Latest cases:' if found else 'No cases.'}", found)


async def stats(interaction: Interaction) -> None:
    """Show this server's numbers (moderators)."""
    store = interaction.client.store
    counts = await asyncio.to_thread(store.counts, await begin(interaction, MODERATOR))
    statuses, labels = Counter[Status](), Counter[str]()
    for (status, label), count in counts.items():
        statuses[status] += count
        labels[alerts.label_name(label)] += count
    lines = [
        f"Cases in the last {store.retention.days} days: {labels.total()}",
        ", ".join(f"{label}: {count}" for label, count in labels.most_common()),
        ", ".join(f"{status.replace('_', ' ')}: {statuses[status]}" for status in Status),
    ]
    if decided := statuses[Status.CONFIRMED] + statuses[Status.NOT_ABUSE]:
        lines.append(f"Moderators overturned {statuses[Status.NOT_ABUSE] / decided:.0%} of the cases they decided.")
    await say(interaction, "\n".join(filter(None, lines)))


async def _list(
    interaction: Interaction, heading: str, cases: list[Case], more: Sequence[tuple[str, str, int]] = ()
) -> None:
    if not cases:
        return await say(interaction, heading)
    entries = []
    for case in cases:
        notes = [f"<@{case.author}>"] * bool(case.author) + ["**appealed**"] * ("appealed" in case.progress)
        entries.append(" ".join([f"**{alerts.headline(case)}**", format_dt(case.created_at, "R"), *notes]))
        entries.append(alerts.excerpt(case, 110))
    shows = [(f"Case {case.id}", "show", case.id) for case in cases]
    view = alerts.buttons([*(shows[start : start + 5] for start in range(0, len(shows), 5)), more])
    return await say(interaction, heading, embed=discord.Embed(description="\n".join(entries)), view=view)
