"""The connection to Discord, and the wiring of the bot's parts."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import discord
from discord import app_commands

from mannerly.discord import buttons, commands, configuring
from mannerly.discord.actions import Actions, is_public
from mannerly.discord.clerk import Clerk
from mannerly.discord.docket import Docket
from mannerly.discord.faults import RefusedError, Tasks, UnreachableError, log_failure
from mannerly.discord.filing import Filing
from mannerly.discord.interactions import Interaction, explain
from mannerly.discord.jobs import Jobs
from mannerly.discord.limits import Limit
from mannerly.discord.pictures import Pictures
from mannerly.discord.posts import TITLE, Payload, Post, read_message, read_thread, read_update
from mannerly.discord.rules import Rules, Servers
from mannerly.discord.sightings import Sighting
from mannerly.discord.steps import Steps
from mannerly.discord.watcher import Watcher
from mannerly.moderator import Moderator
from mannerly.queueing import CheckQueue
from mannerly.store import Store

_COMMANDS: tuple[Any, ...] = (
    *(configuring.setup, configuring.channel, configuring.exempt, configuring.words),
    *(commands.queue, commands.history, commands.stats, commands.check, commands.forget),
)


class _Tree(app_commands.CommandTree["Bot"]):
    async def on_error(self, interaction: Interaction, error: app_commands.AppCommandError, /) -> None:
        await explain(interaction, getattr(error, "original", error))


class Bot(discord.Client):
    def __init__(
        self, moderator: Moderator, queue: CheckQueue, store: Store, api_url: str | None, shard: int, shards: int
    ) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, guild_messages=True, message_content=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            chunk_guilds_at_startup=False,
            **({"shard_id": shard, "shard_count": shards} if shards > 1 else {}),  # type: ignore[arg-type]
        )
        self.store, self.docket, self.tasks, self.pictures = store, Docket(store), Tasks(), Pictures(api_url)
        self.servers = Servers(store, moderator, lambda name: name.isdecimal() and (int(name) >> 22) % shards == shard)
        self.actions = Actions(self, self.servers, self.tasks)
        steps = Steps(self.actions, self.docket, self.servers)
        self._jobs = Jobs(self.docket, steps, self.tasks)
        self.clerk = Clerk(Filing(store, self.docket), steps, self._jobs, self.actions, self.tasks)
        self.watcher = Watcher(queue, self.pictures, self.tasks, self._file)
        self.requests, self.reports = Limit(10, 10), Limit(5, 60)
        self._rewriter = ThreadPoolExecutor(1, "mannerly-rewrite")
        self.tree = _Tree(self)
        group = app_commands.Group(name="mannerly", description="Moderation of abuse and scams.", guild_only=True)
        for command in _COMMANDS:
            group.command()(command)
        self.tree.add_command(group)
        self.tree.context_menu(name="Report")(app_commands.guild_only(commands.report))
        self._read_events()

    def _read_events(self) -> None:
        """Messages are read straight from their JSON, which spares discord.py an object and a task for each."""
        parsers = self._connection.parsers
        parsers["MESSAGE_CREATE"] = lambda message: self._see(read_message(message))
        parsers["MESSAGE_UPDATE"] = lambda message: self._see(read_update(message))
        for event in ("THREAD_CREATE", "THREAD_UPDATE"):
            parsers[event] = partial(self._see_thread, parsers[event])
        for event, parse in parsers.items():
            parsers[event] = partial(_guarded, event, parse)

    def _see_thread(self, keep_track: Callable[[Payload], None], thread: Payload) -> None:
        keep_track(thread)
        self._see(read_thread(thread))

    def _see(self, post: Post | None) -> None:
        if post and not self.is_me(post.author):
            alerts = self.actions.alert_channel(post.community)
            # Moderators quote abuse to discuss it.
            if not (alerts and str(alerts.id) == post.place and not is_public(alerts)):
                self.watcher.watch(post, self.rules_for(post))

    def _file(self, sighting: Sighting) -> None:
        if sighting.post.key.startswith(TITLE) and self.servers[sighting.post.community].exempt:
            self.tasks.start("check a member's roles", self._file_unless_exempt(sighting))
        else:
            self.clerk.submit(sighting)

    async def _file_unless_exempt(self, sighting: Sighting) -> None:
        """A thread comes without its owner's roles, so Discord is asked for them once its title is flagged."""
        post = sighting.post
        with suppress(RefusedError, UnreachableError):
            post.roles = await self.actions.roles_of(post.community, post.author)
        if self.servers[post.community].exempt.isdisjoint(post.roles):
            self.clerk.submit(sighting)

    def is_me(self, author: str) -> bool:
        return bool(self.user and author == str(self.user.id))

    def rules_for(self, post: Post) -> Rules:
        server, places = self.servers[post.community], [post.place]
        if server.channels and (guild := self.get_guild(int(post.community))):
            channel = guild.get_channel_or_thread(int(post.place))
            if isinstance(channel, discord.Thread):
                places.append(str(channel.parent_id))
                channel = channel.parent
            if channel:
                places.append(str(channel.category_id))
        return server.rules_in(places, post.roles)

    def follow(self, community: str, case_id: int, revision: int | None = None) -> None:
        """Only the process that holds a server acts in it."""
        if (guild := community.isdecimal() and self.get_guild(int(community))) and not guild.unavailable:
            self._jobs.follow(community, case_id, revision)

    async def rewrite(self, community: str, text: str) -> str | None:
        return await self.loop.run_in_executor(self._rewriter, self.servers[community].rules.moderator.rewrite, text)

    async def on_interaction(self, interaction: Interaction) -> None:
        if interaction.type is discord.InteractionType.component:
            try:
                await buttons.click(interaction)
            except Exception as error:
                await explain(interaction, error)


def _guarded(event: str, parse: Callable[[Any], None], payload: Any) -> None:
    """discord.py would give up the connection over one event that it cannot read."""
    try:
        parse(payload)
    except Exception as error:
        log_failure(f"read a {event} event", error)
