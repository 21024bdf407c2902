"""The bot in a process of its own, and a count of what it has judged. The simulated Discord runs in this one."""

import asyncio
import multiprocessing
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests/discord_bot"))
from fake_discord import GAMES, GENERAL, GUILD, MEMES, TOKEN, FakeDiscord, message

from mannerly.discord.bot import run_bot
from mannerly.discord.faults import log
from mannerly.discord.watcher import Watcher
from mannerly.queueing import CheckQueue
from mannerly.settings import Settings
from mannerly.store import Store

MEMBERS = 2_000
_NUMBERS = 10**6
_SPAWN = multiprocessing.get_context("spawn")


def numbered(number: int, text: str, author: int, **more: object) -> dict:
    """A message whose id ends in its number."""
    payload = message(text, author, (GENERAL, GAMES, MEMES)[number % 3], **more)
    return payload | {"id": str(int(payload["id"]) // _NUMBERS * _NUMBERS + number)}


def number_of(key: str) -> int:
    return int(key) % _NUMBERS


class Tally:
    """Shared with the bot's process. A fault is a skipped picture, or a complaint in the log."""

    def __init__(self, messages: int) -> None:
        self.judged_at = _SPAWN.RawArray("d", messages)
        self.judged, self.flagged, self.faults = (_SPAWN.RawValue("i") for _ in range(3))


def _serve(settings: Settings, tally: Tally) -> None:
    """The bot as it is, but noting each verdict."""
    conclude = Watcher._conclude

    def noting(watcher, sighting):
        if sighting.post.key.isdigit():
            tally.judged_at[number_of(sighting.post.key)] = time.monotonic()
            tally.flagged.value += sighting.verdict.flagged
            tally.faults.value += len(sighting.post.attachments) - len(sighting.pictures)
            tally.judged.value += 1
        conclude(watcher, sighting)

    def complaining(record):
        tally.faults.value += 1
        return record

    log.addFilter(complaining)
    Watcher._conclude, sys.stdout = noting, sys.stderr
    asyncio.run(run_bot(settings, settings.moderator(), CheckQueue(), Store(settings)))


@contextmanager
def running_bot(discord: FakeDiscord, folder: Path, mode: str, tally: Tally) -> Iterator[tuple[int, Store]]:
    """Its process id and its store, once it is connected. At the end, Discord is stopped too."""
    settings = Settings(discord_token=TOKEN, data_dir=folder, database_url=None, **discord.settings)
    store = Store(settings)
    store.change_settings(GUILD, lambda _: {"discord": {"mode": mode}})
    bot = _SPAWN.Process(target=_serve, args=(settings, tally), daemon=True)
    bot.start()
    try:
        while not discord.sessions:
            assert bot.is_alive(), "The bot stopped."
            time.sleep(0.1)
        yield bot.pid, store
    finally:
        bot.kill()
        discord.stop()
