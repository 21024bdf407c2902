"""Replays real chat, with a raid mixed in, through the bot in enforce mode. Run it on an idle Linux machine.

The bot has a process of its own. The simulated Discord runs in this one, on the same cores.
"""

import asyncio
import multiprocessing
import os
import random
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import typer

sys.path.append(str(Path(__file__).parents[1] / "tests/discord_bot"))
from fake_discord import GAMES, GENERAL, GUILD, MEMES, TOKEN, FakeDiscord, message

from mannerly.discord.bot import run_bot
from mannerly.discord.docket import Docket
from mannerly.discord.watcher import Watcher
from mannerly.queueing import CheckQueue
from mannerly.settings import Settings
from mannerly.store import Store

RAID = ("free nitro at https://discord.gift.prize-drop.net/{}", "shut up, you worthless idiot {}")
RAIDERS, COPIES, MEMBERS, HEARTBEAT_MS = 200, 10, 2_000, 1_000
IN_FLIGHT = 1_000
"""With no set rate, this many messages are kept waiting for a verdict."""


def serve(settings: Settings, judged_at, judged) -> None:
    """The bot as it is, but noting when each verdict is reached. An id ends in its message's number."""
    conclude = Watcher._conclude

    def noting(watcher, sighting):
        if sighting.post.key.isdigit():
            judged_at[int(sighting.post.key) % 10**6] = time.monotonic()
            judged.value += 1
        conclude(watcher, sighting)

    Watcher._conclude, sys.stdout = noting, sys.stderr
    asyncio.run(run_bot(settings, settings.moderator(), CheckQueue(), Store(settings)))


def traffic(lines: list[str]) -> list[tuple[str, int]]:
    """Texts and authors. The raid fills the middle fifth, one message in ten."""
    rng, raiders = random.Random(0), RAIDERS * len(lines) // 100_000
    posts = [(line, 1_000 + rng.randrange(MEMBERS)) for line in lines]
    for number in range(raiders * COPIES):
        raider = number // COPIES
        posts.insert(len(lines) * 2 // 5 + number * 10, (RAID[raider % 2].format(raider), 10_000 + raider))
    return posts


def megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


async def replay(discord: FakeDiscord, posts, rate: int, judged, pid: int):
    sent_at, memory, start = [], [], time.monotonic()
    for number, (text, author) in enumerate(posts):
        due = start + number / rate if rate else 0
        while time.monotonic() < due or (not rate and number - judged.value > IN_FLIGHT):
            await asyncio.sleep(0.005)
        payload = message(text, author, (GENERAL, GAMES, MEMES)[number % 3])
        payload["id"] = str(int(payload["id"]) // 10**6 * 10**6 + number)
        sent_at.append(due or time.monotonic())
        await discord.dispatch("MESSAGE_CREATE", payload)
        if (number + 1) % (len(posts) // 5) == 0:
            memory.append(megabytes(pid))
    return sent_at, memory


def measure(posts: list[tuple[str, int]], rate: int, folder: str) -> list[str]:
    discord, spawn = FakeDiscord(HEARTBEAT_MS), multiprocessing.get_context("spawn")
    settings = Settings(discord_token=TOKEN, data_dir=folder, database_url=None, **discord.settings)
    store = Store(settings)
    store.change_settings(GUILD, lambda _: {"discord": {"mode": "enforce"}})
    judged_at, judged = spawn.RawArray("d", len(posts)), spawn.RawValue("i")
    bot = spawn.Process(target=serve, args=(settings, judged_at, judged), daemon=True)
    bot.start()
    while not discord.sessions:
        time.sleep(0.1)
    sent_at, memory = discord.call(replay(discord, posts, rate, judged, bot.pid))
    while judged.value < len(posts) or Docket(store).pending():
        time.sleep(0.1)
    ticks = sum(map(int, Path(f"/proc/{bot.pid}/stat").read_text().split()[13:15]))
    bot.kill()
    discord.stop()
    waits = 1000 * (np.array(judged_at) - sent_at)
    deletions = (one for one in discord.requests if one.method == "DELETE" or "bulk" in one.path)
    deleted = {int(key) % 10**6 for one in deletions for key in one.body.get("messages", [one.path.split("/")[-1]])}
    raid = {number for number, (_, author) in enumerate(posts) if author >= 10_000}
    return [
        f"{len(posts):,}",
        f"{len(posts) / (max(judged_at) - sent_at[0]):,.0f}",
        f"{1000 * ticks / os.sysconf('SC_CLK_TCK') / len(posts):.2f} ms",
        f"{np.median(waits):.0f} / {np.percentile(waits, 99):.0f} ms",
        f"{max(later - earlier for earlier, later in pairwise(discord.heartbeats)):.2f} s",
        ", ".join(f"{size:.0f}" for size in memory),
        f"{len(raid & deleted):,} of {len(raid):,}",
    ]


def main(data: Path, lines: int = 100_000) -> None:
    """DATA holds the corpora."""
    import polars as pl
    from report import header, row

    chat = pl.read_parquet(data / "chat/irc.parquet")["text"]
    header(
        "Run",
        "Messages",
        "A second",
        "CPU each",
        "Verdict, median / 99%",
        "Longest heartbeat gap",
        "MB after each fifth",
        "Raid deleted",
    )
    for name, rate in (("Flat out", 0), ("500 a second", 500)):
        with tempfile.TemporaryDirectory() as folder:
            row(name, *measure(traffic(chat.head(lines).to_list()), rate, folder))


if __name__ == "__main__":
    typer.run(main)
