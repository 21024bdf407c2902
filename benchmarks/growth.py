"""Times the store, the console and the bot at a usual size, and at ten times its cases and Discord servers."""

import asyncio
import gc
import io
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, redirect_stdout
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from timeit import repeat

import typer
from fastapi.testclient import TestClient
from report import header, row
from sqlalchemy import insert

sys.path.append(str(Path(__file__).parents[1] / "tests/discord_bot"))
from fake_discord import guild, message
from scene import INSULT, Scene

from mannerly import Moderator
from mannerly.discord.docket import Docket
from mannerly.discord.filing import Filing
from mannerly.discord.posts import read_message
from mannerly.discord.rules import Servers
from mannerly.discord.sightings import judged
from mannerly.queueing import CheckQueue
from mannerly.server import create_app
from mannerly.settings import Settings
from mannerly.store import Communities, Store
from mannerly.store.cases import new_row
from mannerly.store.export import export
from mannerly.store.keys import KeyScope, create_key
from mannerly.store.tables import cases, copies

CASES, SERVERS = 10_000, 50
WORDS = ["nobody", "asked", "about", "your", "patch", "again", "the", "build", "server", "today", "really", "read"]
Timings = Iterator[tuple[str, float]]
clock = time.process_time


def fastest(work, runs: int = 5) -> float:
    return min(repeat(work, gc.enable, timer=clock, number=1, repeat=runs))


def fill(store: Store, moderator: Moderator, count: int, servers: list[str]) -> None:
    """The API and the first server have 40% of the cases each. Half are decided. One server in ten has a word list."""
    rng, verdict, now = random.Random(0), moderator.check(INSULT), datetime.now(UTC)
    rows = []
    for number in range(count):
        community = rng.choice(["api", "api", servers[0], servers[0], rng.choice(servers)])
        text, at = f"{INSULT} {' '.join(rng.choices(WORDS, k=8))}", now - timedelta(days=29 * (1 - number / count))
        status = rng.choice(["open", "open", "confirmed", "not_abuse"])
        rows.append(
            new_row(store.cipher, text, verdict, "robin", (), {})
            | {"community": community, "source": "api" if community == "api" else "discord", "status": status}
            | {"author": str(number // 3), "created_at": at, "decided_at": None if status == "open" else at}
        )
    with store.database.writing("") as connection:
        ids = connection.scalars(insert(cases).returning(cases.c.id), rows)
        copy = {"place": "11", "digest": b"", "fate": "kept"}
        connection.execute(insert(copies), [copy | {"case_id": case, "message": str(case)} for case in ids.all()])
    for number, server in enumerate(servers):
        settings = {"discord": {"mode": "enforce"}, "deny_words": [f"spoiler {number}"] * (number % 10 == 9)}
        store.change_settings(server, lambda _, settings=settings: settings)


def console(settings: Settings, store: Store, moderator: Moderator) -> Timings:
    def start():
        with closing(Store(settings)) as opened:
            create_app(moderator, CheckQueue(), opened, settings)

    yield "Server: start, apart from loading the models", fastest(start, 2)
    headers = {"Authorization": f"Bearer {create_key(store, 'benchmark', KeyScope.MODERATE)[1]}"}
    client = TestClient(create_app(moderator, CheckQueue(), store, settings), headers=headers)
    for name, path in {
        "review queue": "cases?status=open",
        "one community's cases": "cases?community=api",
        "a filter that finds nothing": "cases?label=threat",
        "list of communities": "communities",
        "overview": "overview",
    }.items():
        yield f"Console: {name}", fastest(lambda path=path: client.get(f"/v1/{path}").raise_for_status())


def learning(store: Store, moderator: Moderator) -> Timings:
    yield "Memory: load after a decision", fastest(lambda: Communities(store, moderator).get("api"), 3)
    memory, verdict = Communities(store, moderator).get("api").memory, moderator.check(INSULT)
    yield "Memory: apply to a message", fastest(lambda: memory.revise(f"{INSULT} {' '.join(WORDS[:8])}", verdict))
    yield "Export: everything", fastest(lambda: export(store, io.StringIO(), with_discord=True), 1)
    yield "Export: one community", fastest(lambda: export(store, io.StringIO(), "api"), 3)


def docket_work(store: Store, moderator: Moderator, server: str) -> Timings:
    docket, verdict = Docket(store), moderator.check(INSULT)
    rules, authors = Servers(store, moderator, bool)[server].rules, iter(range(10**6, 10**7))

    def file():
        post = read_message(message(INSULT, next(authors), guild_id=server))
        [filed] = Filing(store, docket).file((judged(post, rules, [verdict]), {}))
        docket.record(filed.case, {}, {}, finished=True)

    yield "Bot: store a case in the busiest server", fastest(file)
    yield "Bot: `/mannerly queue` there", fastest(lambda: (docket.appeals(server), store.cases(server, status="open")))
    yield "Bot: look for changes, each second", fastest(lambda: (store.revisions(), docket.pending()))


def bot(store: Store, moderator: Moderator, servers: list[str]) -> Timings:
    scene = Scene(moderator, store, {})
    scene.discord.guilds = [guild(server, [f"{server}1", f"{server}4"], f"{server}4") for server in servers]

    async def raid():
        for server in servers:
            await scene.discord.dispatch("MESSAGE_CREATE", message(INSULT, 10**8, f"{server}1", guild_id=server))
        while len(scene.discord.messages) < 2 * len(servers):  # A warning and an alert in each.
            await asyncio.sleep(0.02)
        while await asyncio.to_thread(Docket(store).pending):
            await asyncio.sleep(0.2)

    with redirect_stdout(io.StringIO()):
        started = fastest(scene.start, 1)
    yield "Bot: start, apart from loading the models", started
    yield "Bot: an insult in every server at once", fastest(lambda: scene.discord.call(raid()), 1)
    scene.stop()
    scene.discord.stop()


def sweeps(store: Store) -> Timings:
    yield "Retention sweep: nothing due", fastest(store.expire)
    yield "Retention sweep: a day's cases due", fastest(lambda: store.expire(datetime.now(UTC) + timedelta(days=2)), 1)
    yield "Retention sweep: all due", fastest(lambda: store.expire(datetime.now(UTC) + timedelta(days=60)), 1)


def measure(settings: Settings, store: Store, moderator: Moderator, scale: int) -> Timings:
    servers = [str((2 + number) << 22) for number in range(SERVERS * scale)]
    fill(store, moderator, CASES * scale, servers)
    yield from console(settings, store, moderator)
    yield from learning(store, moderator)
    yield from docket_work(store, moderator, servers[0])
    yield from bot(store, moderator, servers)
    yield from sweeps(store)


def main(database_url: str | None = None) -> None:
    """Uses a temporary SQLite file, or the empty database at --database-url."""
    if database_url:
        global clock
        clock = time.perf_counter  # The database's own work is in another process.
    began, moderator = time.monotonic(), Moderator()
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=folder, database_url=database_url, retention_days=30)
        with closing(Store(settings)) as store:
            if store.communities():
                raise typer.BadParameter("That database is in use, and the benchmark would erase its cases.")
            *usual, tenfold = (dict(measure(settings, store, moderator, scale)) for scale in (1, 1, 1, 10))
    header("Milliseconds", *(f"{CASES * scale:,} cases, {SERVERS * scale:,} servers" for scale in (1, 10)), "Ratio")
    for name in tenfold:
        seconds = median(run[name] for run in usual)
        row(name, f"{1000 * seconds:,.1f}", f"{1000 * tenfold[name]:,.1f}", f"{tenfold[name] / seconds:.1f}")
    print(f"\nThe run took {time.monotonic() - began:.0f} s, and {time.process_time():.0f} s of CPU time.")


if __name__ == "__main__":
    typer.run(main)
