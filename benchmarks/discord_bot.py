"""Replays real chat, with a raid mixed in, through the bot in enforce mode. Run it on an idle Linux machine.

The bot has a process of its own. The simulated Discord runs in this one, on the same cores.
"""

import asyncio
import os
import random
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import typer
from bot_process import MEMBERS, FakeDiscord, Tally, number_of, numbered, running_bot

from mannerly.discord.docket import Docket

RAID = ("free nitro at https://discord.gift.prize-drop.net/{}", "shut up, you worthless idiot {}")
RAIDERS, COPIES, HEARTBEAT_MS = 200, 10, 1_000
IN_FLIGHT = 1_000
"""With no set rate, this many messages are kept waiting for a verdict."""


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
        payload = numbered(number, text, author)
        sent_at.append(due or time.monotonic())
        await discord.dispatch("MESSAGE_CREATE", payload)
        if (number + 1) % (len(posts) // 5) == 0:
            memory.append(megabytes(pid))
    return sent_at, memory


def measure(posts: list[tuple[str, int]], rate: int, folder: str) -> list[str]:
    discord, tally = FakeDiscord(HEARTBEAT_MS), Tally(len(posts))
    with running_bot(discord, Path(folder), "enforce", tally) as (pid, store):
        sent_at, memory = discord.call(replay(discord, posts, rate, tally.judged, pid))
        while tally.judged.value < len(posts) or Docket(store).pending():
            time.sleep(0.1)
        ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15]))
    waits = 1000 * (np.array(tally.judged_at) - sent_at)
    deletions = (one for one in discord.requests if one.method == "DELETE" or "bulk" in one.path)
    deleted = {number_of(key) for one in deletions for key in one.body.get("messages", [one.path.split("/")[-1]])}
    raid = {number for number, (_, author) in enumerate(posts) if author >= 10_000}
    return [
        f"{len(posts):,}",
        f"{len(posts) / (max(tally.judged_at) - sent_at[0]):,.0f}",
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
