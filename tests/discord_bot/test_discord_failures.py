"""The bot when things go wrong."""

import socket
from collections import Counter

import pytest
from fake_discord import GAMES, GENERAL, GUILD, MODS, OTHER_GENERAL, OTHER_MODS, TOKEN, message
from scene import INSULT, INSULTS, buttons_of, text_of, until

from mannerly.settings import Settings


@pytest.mark.parametrize(
    ("token", "closed", "advice"),
    [("", None, "needs its token"), ("wrong", None, "Reset Token"), (TOKEN, 4014, "Message Content Intent")],
)
def test_a_failed_start_is_explained(scene, cli, monkeypatch, token, closed, advice):
    scene.discord.close_with = closed
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setenv("DISCORD_TOKEN", token)
    for name, value in scene.discord.settings.items():
        monkeypatch.setenv(f"MANNERLY_{name.upper()}", value)
    code, _, errors = cli("discord")
    assert (code, advice in errors, TOKEN in errors) == (2, True, False)


def test_refusals_rate_limits_and_errors_stop_nothing_else(scene):
    scene.discord.fail("PUT", "/commands", 403)
    scene.discord.fail("DELETE", "/messages/", 403)
    scene.discord.fail("POST", f"/{GENERAL}/messages", 500, times=1)
    scene.discord.fail("POST", f"/{MODS}/messages", 429, times=2)
    scene.configure("enforce").start().send("MESSAGE_CREATE", {"guild_id": GUILD})
    scene.post(INSULT)
    [case], [alert] = scene.settled(1), scene.sent()
    assert "Could not remove" in text_of(alert)
    assert (len(scene.sent(GENERAL)), case.progress["strike"]) == (1, 1)


def test_a_message_during_a_dropped_gateway_is_caught(scene):
    async def drop_and_post():
        await scene.discord.drop()
        await scene.discord.dispatch("MESSAGE_CREATE", message(INSULT))

    scene.start().discord.call(drop_and_post())
    assert scene.settled(1)[0].text == INSULT


def test_an_llm_that_never_answers_leaves_the_stock_warning(scene):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        scene.moderator = Settings(llm_url=address, llm_model="slow", llm_timeout=0.5).moderator()
        scene.start().post(INSULT)
        scene.settled(1)
    assert scene.sent(GENERAL)[0]["content"].startswith("robin")


def test_a_locked_database_delays_only_the_deletion(scene):
    scene.configure("enforce").start()
    with scene.store.database.writing(GUILD):
        posted = scene.post(INSULT)
        until(lambda: scene.sent(GENERAL) and scene.sent())
        assert scene.deleted() == set()
    scene.settled(1)
    [alert], [_] = scene.sent(), scene.sent(GENERAL)
    assert scene.deleted() == {posted["id"]}
    assert "Not abuse" in buttons_of(alert)


def test_a_case_that_cannot_be_filed_takes_no_other_along(scene, monkeypatch):
    def broken(post):
        return "a" if post.author != "7" else None

    async def raid():
        for author in range(5, 10):
            await scene.discord.dispatch("MESSAGE_CREATE", message(INSULT, author))

    monkeypatch.setattr("mannerly.discord.posts.Post.typed", property(broken))
    scene.start().discord.call(raid())
    assert [case.author for case in scene.settled(4)] == ["5", "6", "8", "9"]


def test_kill_in_mid_raid_loses_no_case_doubles_no_strike_and_spams_nobody(scene):
    raid = [message(INSULTS[number % 2], author=100 + number // 2) for number in range(120)]
    process = scene.configure("enforce").spawn()
    for posted in raid:
        scene.send("MESSAGE_CREATE", posted)
    until(scene.deleted)
    process.kill()
    process.wait()
    stored = {(case.author, case.text) for case in scene.store.cases(GUILD, limit=999)}
    assert {(one["author"]["id"], one["content"]) for one in raid if one["id"] in scene.deleted()} <= stored
    process = scene.spawn()
    for posted in raid:  # As after a resumed session.
        scene.send("MESSAGE_CREATE", posted)
    assert Counter(case.progress["strike"] for case in scene.settled(120)) == {1: 60, 2: 60}
    assert scene.deleted() == {one["id"] for one in raid}
    assert len(scene.sent(GENERAL)) <= 14
    assert len(scene.sent()) < 60
    assert "Older cases" in buttons_of(scene.click(scene.command("queue"), "Older cases"))
    process.terminate()
    output = process.communicate()[0]
    assert (process.returncode, TOKEN in output, "idiot" in output) == (0, False, False)


class TestOnPostgreSQL:
    @pytest.fixture
    def url(self, postgres):
        return postgres

    def test_shards_share_one_database(self, scene):
        for shard in "01":
            scene.spawn("--shard", shard, "--shards", "2")
        for place in (GAMES, OTHER_GENERAL):
            scene.post(INSULT, channel=place)
        until(lambda: scene.sent(OTHER_MODS))
        scene.settled(1)
        assert [len(scene.sent(place)) for place in (GAMES, OTHER_GENERAL, MODS, OTHER_MODS)] == [1, 1, 1, 1]
