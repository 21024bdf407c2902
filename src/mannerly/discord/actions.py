"""Everything that the bot does in Discord of its own accord."""

from contextlib import suppress
from typing import Any

import discord

from mannerly.discord import alerts
from mannerly.discord.casefile import CaseFile
from mannerly.discord.faults import RefusedError, Tasks, UnreachableError, log_failure
from mannerly.discord.posts import NAME
from mannerly.discord.rest import asking_discord
from mannerly.discord.rules import Servers
from mannerly.discord.sweeper import Sweeper
from mannerly.store import Case

_CANNOT_REPLY = 160002


def is_public(channel: discord.abc.GuildChannel) -> bool:
    return channel.permissions_for(channel.guild.default_role).view_channel


class Actions:
    def __init__(self, client: discord.Client, servers: Servers, tasks: Tasks) -> None:
        self._client, self._servers, self._sweeper = client, servers, Sweeper(client, tasks)

    def alert_channel(self, community: str) -> discord.abc.GuildChannel | None:
        if not (guild := self._client.get_guild(int(community))):
            return None
        return guild.get_channel(int(self._servers[community].alerts or 0)) or guild.public_updates_channel

    async def post_alert(self, file: CaseFile) -> list[str]:
        """Its channel and id, or nothing if the server has no channel for alerts."""
        case = file.case
        if not (channel := self.alert_channel(case.community)):
            return []
        # With the same nonce, Discord drops a second attempt after a crash or a lost answer.
        nonce = f"{case.id:x}-{int(case.created_at.timestamp() * 1e6):x}"
        return [str(channel.id), await self.send(channel.id, nonce=nonce, **_alert(file, channel))]

    async def edit_alert(self, file: CaseFile) -> None:
        place, message = map(int, file.progress["alert"])
        alert = self._client.get_partial_messageable(place).get_partial_message(message)
        with asking_discord():
            await alert.edit(**_alert(file, self._client.get_channel(place)))

    async def tell_moderators(self, community: str, text: str, case_id: int | None = None) -> None:
        if channel := self.alert_channel(community):
            await self.send(
                channel.id, content=text, view=alerts.buttons([[("Show", "show", case_id)] * bool(case_id)])
            )

    async def warn(self, case: Case, place: str, message: str, text: str) -> str:
        offers = [("Polite version", "polite", message)] * (case.label != "scam" and bool(case.details.get("typed")))
        view = alerts.buttons([[*offers, ("Appeal", "appeal", message)] if case.details["sender"] == "member" else []])
        warning = {"content": discord.utils.escape_markdown(text), "view": view, "nonce": f"w{message}"}
        reply_to = discord.MessageReference(message_id=int(message), channel_id=int(place), fail_if_not_exists=False)
        try:
            return await self.send(place, reference=reply_to, **warning)
        except RefusedError as refusal:
            if getattr(refusal.__cause__, "code", None) != _CANNOT_REPLY:
                raise
            return await self.send(place, **warning)

    async def send(self, place: str | int, **message: Any) -> str:
        with asking_discord():
            return str((await self._client.get_partial_messageable(int(place)).send(**message)).id)

    async def delete_own(self, place: str, message: str) -> None:
        with asking_discord(), suppress(discord.NotFound):
            await self._client.http.delete_message(place, message)

    async def roles_of(self, community: str, member: str) -> list[str]:
        """A member who has left has none."""
        with asking_discord(), suppress(discord.NotFound):
            return [*map(str, (await self._client.http.get_member(community, member))["roles"])]
        return []

    async def time_out(self, case: Case, until: str | None) -> None:
        with asking_discord():
            await self._client.http.edit_member(
                case.community, case.author or 0, communication_disabled_until=until, reason=reason(case)
            )

    async def offer_appeal(self, file: CaseFile) -> None:
        """A member who is timed out cannot press a button in the server, so it is sent to them."""
        case, guild = file.case, self._client.get_guild(int(file.case.community))
        server = discord.utils.escape_markdown(guild.name) if guild else "a server"
        text = f"You were timed out in {server}. If that is a mistake, you can appeal."
        with suppress(RefusedError, UnreachableError), asking_discord():
            private = await self._client.create_dm(discord.Object(int(case.author or 0)))
            view = alerts.buttons([[("Appeal", "appeal", file.copies[0].key)]])
            await self.send(private.id, content=text, view=view, nonce=f"t{case.id}", suppress_embeds=True)

    async def remove(self, case: Case, place: str, key: str) -> bool:
        """Whether it is gone. A title or a name is replaced, since deleting it would take others' messages along."""
        if key.isdigit():
            return await self._sweeper.delete(place, key)
        http = self._client.http
        try:
            with asking_discord():
                if key != NAME:
                    await http.edit_channel(place, name="Title removed", reason=reason(case))
                elif case.author and case.details.get("sender") != "webhook":
                    await http.edit_member(case.community, case.author, nick="Renamed member", reason=reason(case))
                else:
                    return False
        except RefusedError as error:
            log_failure(f"replace the title or name of case {case.id}", error)
            return False
        return True


def reason(case: Case) -> str:
    return f"Mannerly case {case.id}"


def _alert(file: CaseFile, channel: object) -> dict[str, Any]:
    """In a channel that everyone can read, an alert shows no text and names nobody."""
    if isinstance(channel, discord.abc.GuildChannel) and not is_public(channel):
        return {"content": None, "embed": alerts.case_embed(file), "view": alerts.case_buttons(file)}
    text = f"{alerts.headline(file.case)}. Everyone can read this channel, so the details are behind the button."
    return {"content": text, "embed": None, "view": alerts.buttons([[("Show", "show", file.case.id)]])}
