"""Starts the bot, and says in plain words why if it cannot."""

import asyncio
import re
from collections.abc import Awaitable, Callable

from mannerly.errors import MissingExtraError, SettingsError

try:
    import discord
    import yarl

    from mannerly.discord.client import Bot
except ImportError as error:
    raise MissingExtraError("discord") from error

from mannerly.discord.configuring import NEEDED
from mannerly.discord.faults import RefusedError, Tasks, UnreachableError, log_failure
from mannerly.discord.rest import asking_discord
from mannerly.moderator import Moderator
from mannerly.queueing import CheckQueue
from mannerly.settings import Settings
from mannerly.store import Store

_PORTAL = "Open https://discord.com/developers/applications, choose your application, and go to Bot."
_NEW_TOKEN = f"{_PORTAL} Press Reset Token, and put the new token in DISCORD_TOKEN. It is not the client secret."
_BAD_TOKEN = f"Discord did not accept the token. {_NEW_TOKEN}"
_CLOSED = {
    4004: _BAD_TOKEN,
    4011: "The bot is in too many servers for one connection. Start several processes, with --shard and --shards.",
}


def token_of(settings: Settings) -> str:
    if not settings.discord_token:
        raise SettingsError(f"The bot needs its token. {_NEW_TOKEN}")
    token = settings.discord_token.get_secret_value().strip().removeprefix("Bot ")
    if not re.fullmatch(r"[!-~]+", token):
        raise SettingsError(_BAD_TOKEN)
    return token


async def run_bot(
    settings: Settings, moderator: Moderator, queue: CheckQueue, store: Store, *, shard: int = 0, shards: int = 1
) -> None:
    """Runs until it is cancelled, and then takes a few seconds at most to finish what it has begun."""
    token = token_of(settings)
    # discord.py has no public setting for these.
    if settings.discord_api_url:
        discord.http.Route.BASE = settings.discord_api_url.rstrip("/")
    if settings.discord_gateway_url:
        discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.discord_gateway_url)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # The bot has no voice.
    chores = Tasks()
    async with Bot(moderator, queue, store, settings.discord_api_url, shard, shards) as bot:
        try:
            await _log_in(bot, token)
            await bot.servers.refresh()
            await queue.check(moderator, "warm up")
            invite = discord.utils.oauth_url(bot.application_id or 0, permissions=NEEDED)
            print(f"Logged in as {bot.user}. To add the bot to a server, open:\n{invite}", flush=True)
            if shard == 0:
                chores.start("register the commands", _register_commands(bot))
            chores.start("", _every(1, "follow changes in the database", lambda: _follow_changes(bot)))
            chores.start("", _every(600, "remove expired cases", lambda: asyncio.to_thread(store.expire)))
            await _stay_connected(bot)
        finally:
            await chores.stop()
            await bot.tasks.stop(patience=5)
            await bot.pictures.close()


async def _log_in(bot: Bot, token: str) -> None:
    try:
        with asking_discord():
            await bot.login(token)
    except discord.LoginFailure:
        raise SettingsError(_BAD_TOKEN) from None
    except (UnreachableError, RefusedError) as error:
        raise UnreachableError(f"The bot could not log in. {error} Check the connection, and try again.") from None


async def _stay_connected(bot: Bot) -> None:
    while True:
        try:
            return await bot.connect()
        except discord.PrivilegedIntentsRequired:
            advice = "Switch on Message Content Intent, save, and start the bot again."
            raise SettingsError(f"The bot may not read messages yet. {_PORTAL} {advice}") from None
        except discord.ConnectionClosed as error:
            raise SettingsError(_CLOSED.get(error.code, f"Discord closed the connection ({error.code}).")) from None
        except AttributeError:
            # discord.py tries to resume even when its very first connection has failed.
            if bot.ws is not None:
                raise


async def _register_commands(bot: Bot) -> None:
    while True:
        try:
            with asking_discord():
                await bot.tree.sync()
            return
        except UnreachableError as error:
            log_failure("register the commands yet", error)
            await asyncio.sleep(60)


async def _follow_changes(bot: Bot) -> None:
    await bot.servers.refresh()
    for pending in await asyncio.to_thread(bot.docket.pending):
        bot.follow(*pending)


async def _every(seconds: float, doing: str, work: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await work()
        except Exception as error:
            log_failure(doing, error)
            await asyncio.sleep(5)
        else:
            await asyncio.sleep(seconds)
