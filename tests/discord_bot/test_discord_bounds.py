"""Each limit in docs/discord.md, just under and just over."""

import asyncio
import logging.handlers
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from fake_discord import FORUM, GAMES, GENERAL, GUILD, MEMES, message
from limits import call_capped
from scene import INSULT, INSULTS, text_of, until

from mannerly import Action, Moderator, Verdict
from mannerly.discord.clerk import Clerk
from mannerly.discord.docket import Docket
from mannerly.discord.faults import Tasks, log
from mannerly.discord.pictures import Pictures
from mannerly.discord.posts import Part, Post, read_update
from mannerly.discord.rules import Mode, Rules
from mannerly.discord.sightings import Sighting
from mannerly.discord.sprays import Sprays
from mannerly.discord.watcher import Watcher
from mannerly.queueing import CheckQueue
from mannerly.store import Memory
from mannerly.store.tables import cases

PLACES = (GENERAL, GAMES, MEMES, FORUM)


def post(text="hi", community=GUILD, place=GENERAL, key="1", **more):
    return Post(community, place, key, "5", "", [Part(text, "message")], **more)


def allowed(posted, moderator=None):
    return Sighting(posted, Rules(Mode.WARN, moderator, Memory()), posted.typed, Verdict(Action.ALLOW, {}), [])


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr("mannerly.discord.limits.time", clock)
    return clock


@pytest.mark.parametrize(
    ("burst", "every", "kind", "offence"),
    [
        (3, 30, "warning", lambda number: (INSULTS[number],)),
        (5, 15, "warning", lambda number: (INSULT, 100 + number)),
        (15, 5, "warning", lambda number: (INSULT, 100 + number, PLACES[number % 4])),
        (20, 3, "alert", lambda number: (INSULT, 100 + number)),
    ],
    ids=["member", "channel", "server", "alerts"],
)
def test_warnings_and_alerts(scene, clock, burst, every, kind, offence):
    def answers(*numbers):
        for number in numbers:
            scene.post(*offence(number))
        scene.settled(numbers[-1] + 1)
        if kind == "warning":
            return sum(len(scene.sent(place)) for place in PLACES)
        return sum(bool(one.get("embeds")) for one in scene.sent())

    scene.start()
    assert answers(*range(burst + 1)) == burst
    clock.now = every - 0.1
    assert answers(burst + 1) == burst
    clock.now = every
    assert answers(burst + 2) == burst + 1


@pytest.mark.parametrize(("burst", "every", "kind"), [(10, 10, "check"), (5, 60, "report")])
def test_a_members_requests(scene, clock, burst, every, kind):
    def is_refused():
        answer = scene.report(message("hi")) if kind == "report" else scene.command("check", [("text", 3, "hi")])
        return "a lot just now" in text_of(answer)

    scene.start()
    assert not any(is_refused() for _ in range(burst))
    clock.now = every - 0.1
    assert is_refused()
    clock.now = every
    assert (is_refused(), is_refused()) == (False, True)


def test_word_lists(scene):
    def is_added(*entries):
        answer = scene.command("words", [("list", 3, "allow_words"), ("add", 3, ",".join(entries))])
        return "Entries in" in text_of(answer)

    scene.start()
    assert (is_added("a" * 101), is_added("a" * 100)) == (False, True)
    assert (is_added(*(f"w{number}" for number in range(999))), is_added("more")) == (True, False)


def test_copies_join_a_case_for_five_minutes_and_strikes_last_14_days(scene):
    def age(**by):
        with scene.store.database.writing(GUILD) as connection:
            for case in connection.execute(cases.select()).all():
                times = {name: getattr(case, name) - timedelta(**by) for name in ("created_at", "strike_until")}
                connection.execute(cases.update().where(cases.c.id == case.id).values(times))

    scene.configure("enforce").start().post(INSULT)
    scene.settled(1)
    age(seconds=270)
    copy = scene.post(INSULT)
    until(lambda: copy["id"] in scene.deleted())
    scene.settled(1)
    age(seconds=31)
    scene.post(INSULT)
    scene.settled(2)
    age(days=14, minutes=-2)
    assert Docket(scene.store).strikes(GUILD, "5") == 1
    age(minutes=2)
    assert Docket(scene.store).strikes(GUILD, "5") == 0


@pytest.mark.parametrize(
    ("length", "channels", "seconds", "is_spray"),
    [(40, 3, 60, True), (39, 3, 60, False), (40, 2, 60, False), (40, 3, 61, False)],
)
def test_sprays(length, channels, seconds, is_spray):
    text, sprays = "come and see my new channel about old trains"[:length], Sprays()
    for place in PLACES[: channels - 1]:
        sprays.add(allowed(post(text, place=place, key=place, seen_at=0)))
    assert bool(sprays.add(allowed(post(text, place=FORUM, seen_at=seconds)))) == is_spray


def test_an_edit_counts_for_an_hour():
    edits = (datetime.now(UTC) - timedelta(minutes=minutes) for minutes in (59, 61))
    assert [bool(read_update(message("hi", edited_timestamp=edit.isoformat()))) for edit in edits] == [True, False]


def test_the_size_and_number_of_pictures(scene, moderator):
    async def notes(*sizes):
        scene.discord.files = {f"/attachments/{size}": bytes(size) for size in sizes}
        addresses = [f"{scene.discord.url}/attachments/{size}" for size in sizes]
        sighting, pictures = allowed(post(attachments=addresses), moderator), Pictures(scene.discord.url)
        await pictures.add_to(sighting)
        await pictures.close()
        return ["25,000,000 bytes" in note for note in sighting.verdict.notes]

    assert scene.discord.call(notes(25_000_000, 25_000_001)) == [False, True]
    assert len(scene.discord.call(notes(*range(1, 12)))) == len(scene.asked("GET", "/attachments/")) - 2 == 10


async def flood():
    """Whether the log tells of skipping, at each limit and then just past it."""
    log.addHandler(logged := logging.handlers.BufferingHandler(1_000))
    rules, tasks, filed = Rules(Mode.WARN, Moderator(), Memory()), Tasks(), []

    def skips(take, items):
        logged.flush()
        for item in items:
            take(item)
        return bool(logged.buffer)

    def lines(count, *communities):
        return (post(f"{number:<3800}", community) for community in communities for number in range(count))

    async def skips_pictures(count, *communities):
        logged.flush()
        for community in communities:
            for _ in range(count):
                watcher.watch(post(community=community, attachments=["stuck"]), rules)
        while any(task.get_name() == "judge messages" for task in tasks.running):
            await asyncio.sleep(0.01)
        return bool(logged.buffer)

    stuck = SimpleNamespace(add_to=lambda _: asyncio.Future())
    watcher = Watcher(CheckQueue(), stuck, tasks, filed.append)
    found = {"pictures of a server": [await skips_pictures(100, "a"), await skips_pictures(1, "a")]}
    found["pictures of all"] = [await skips_pictures(100, *"bcde"), await skips_pictures(1, "f")]

    # Nothing is judged or stored from here on, since the loop gets no turn.
    def watch(posted):
        watcher.watch(posted, rules)

    found["text of a server"] = [skips(watch, lines(2_000, "a")), skips(watch, lines(1, "a"))]
    found["text of all"] = [skips(watch, lines(2_000, *"bcd")), skips(watch, lines(1, "e"))]
    skips(watch, lines(250_000, "a"))  # More than the cap on memory.
    submit, sighting = Clerk(None, None, None, None, tasks).submit, allowed(post())
    found["cases"] = [skips(submit, (replace(sighting) for _ in range(count))) for count in (20_000, 1)]
    await tasks.stop()
    return found


def run_flood():
    return asyncio.run(flood())


def test_what_may_wait():
    found = call_capped(run_flood, megabytes=800)
    assert list(found.values()) == [[False, True]] * 5, found
