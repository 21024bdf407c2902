"""Strikes, buttons, commands and learning, on both databases."""

from datetime import UTC, datetime, timedelta

import pytest
from fake_discord import GAMES, GENERAL, GUILD, MODERATOR_ROLE, OTHER_GENERAL, OTHER_GUILD, OTHER_MODS
from scene import INSULT, INSULTS, MANAGE_MESSAGES, buttons_of, text_of, until

from mannerly.discord.docket import Docket


@pytest.fixture
def url(database_url):
    return database_url


def test_strikes_lead_to_a_timeout_and_not_abuse_undoes_it_after_a_restart(scene):
    scene.configure("enforce").start()
    posted = [scene.post(text) for text in INSULTS[:3]]
    assert [case.progress["strike"] for case in scene.settled(3)] == [1, 2, 3]
    assert scene.deleted() == {one["id"] for one in posted}
    assert len(scene.timeouts()) == len(scene.sent("99")) == 1
    scene.stop()
    alert = next(one for one in scene.start().sent() if "Strike 3" in text_of(one))
    offer = scene.click(alert, "Not abuse")
    until(lambda: scene.timeouts()[-1] is None)
    scene.click(offer, "Repost the message")
    assert INSULTS[2] in text_of(scene.sent(GENERAL)[-1])
    assert "only once" in text_of(scene.click(offer, "Repost the message"))
    member = {"users": {"5": posted[0]["author"]}}
    assert "<@5>: 2." in text_of(scene.command("history", [("member", 6, "5")], member))
    assert "overturned 100%" in text_of(scene.command("stats"))


def test_lifting_an_early_strike_shortens_and_then_lifts_a_later_timeout(scene):
    def minutes_left():
        return round((datetime.fromisoformat(scene.timeouts()[-1]) - datetime.now(UTC)) / timedelta(minutes=10)) * 10

    def lift(number):
        scene.store.decide(GUILD, scene.settled(5)[number].id, "not_abuse")
        return [case.progress["strike"] for case in scene.settled(5) if case.strike_until]

    scene.configure("enforce").start()
    for text in INSULTS[:5]:
        scene.post(text)
    scene.settled(5)
    messages = len(scene.sent("99"))
    assert minutes_left() == 24 * 60
    assert (lift(0), minutes_left()) == ([1, 2, 3, 4], 60)
    assert (lift(1), minutes_left()) == ([1, 2, 3], 10)
    assert (lift(2), scene.timeouts()[-1]) == ([1, 2], None)
    assert len(scene.sent("99")) == messages


def test_a_moderators_timeout_outlasts_a_lifted_strike(scene):
    scene.configure("enforce").start()
    for text in INSULTS[:3]:
        scene.post(text)
    first, *_ = scene.settled(3)
    scene.click(next(one for one in scene.sent() if "Strike 3" in text_of(one)), "Timeout")
    ordered = scene.timeouts()[-1]
    scene.store.decide(GUILD, first.id, "not_abuse")
    assert (scene.settled(3)[2].progress["strike"], scene.timeouts()[-1]) == (2, ordered)


def test_every_click_is_checked_and_servers_are_kept_apart(scene):
    scene.start().post(INSULT)
    [case], [alert] = scene.settled(1), scene.sent()
    for label in buttons_of(alert):
        assert "You need" in text_of(scene.click(alert, label, permissions=0))
        assert "no such case" in text_of(scene.click(alert, label, server=OTHER_GUILD))
    assert "You need" in text_of(scene.click(alert, "Ban", permissions=MANAGE_MESSAGES))
    assert "You need" in text_of(scene.command("queue", permissions=0))
    assert "no open cases" in text_of(scene.command("queue", server=OTHER_GUILD))
    scene.discord.member_roles["5"] = [MODERATOR_ROLE]
    assert "not below yours" in text_of(scene.click(alert, "Ban"))
    assert scene.settled(1) == [case]
    assert not scene.asked("PUT", "/bans/")
    scene.discord.member_roles.clear()
    for label in ("Timeout", "Kick", "Ban"):
        scene.click(alert, label)
    assert scene.timeouts()
    assert len(scene.asked("DELETE", "/members/5") + scene.asked("PUT", "/bans/5")) == 2


def test_an_author_can_ask_for_politeness_appeal_and_be_forgotten(scene):
    scene.configure("enforce").start().post("the build is broken again, you worthless idiot")
    scene.settled(1)
    [warning], author = scene.sent(GENERAL), {"by": 5, "permissions": 0}
    assert "Only the message's author" in text_of(scene.click(warning, "Polite version"))
    assert "idiot" not in text_of(scene.click(warning, "Polite version", **author))
    scene.click(warning, "Appeal", **author)
    until(lambda: any("appeals case" in text_of(one) for one in scene.sent()))
    assert "appealed" in text_of(scene.command("queue"))
    assert "clear case" in text_of(scene.command("check", [("text", 3, INSULT)], **author))
    scene.command("forget", **author)
    [case] = scene.settled(1)
    assert (case.text, case.author, case.progress["strike"]) == (None, "5", 1)
    assert "idiot" not in "".join(map(text_of, scene.sent()))
    scene.store.expire(datetime.now(UTC) + timedelta(days=15))
    assert scene.store.case(GUILD, case.id).author is None


def test_forgetting_reaches_harmless_messages_that_are_held_in_memory(scene):
    text = "we are meeting by the old oak tree at noon"
    scene.start().post(text)
    scene.post(INSULT, author=6)  # Once this has a case, the first has been judged.
    scene.settled(1)
    scene.command("forget", by=5, permissions=0)
    posted = scene.post(text, channel=GAMES)
    scene.report(posted, by=7)
    copies = Docket(scene.store).read(GUILD, scene.settled(2)[1].id).copies
    assert [copy.key for copy in copies] == [posted["id"]]


def test_nothing_is_learnt_before_a_decision_and_then_only_in_that_server(scene):
    harmless = "we are meeting by the old oak tree at noon"
    scene.start().report(scene.post(harmless), by=6, permissions=0)
    scene.post(harmless, author=7)
    scene.post(INSULT, author=8)
    scene.settled(2)
    reported, insult = sorted(scene.sent(), key=lambda alert: INSULT in text_of(alert))
    scene.click(reported, "Confirm")
    scene.click(insult, "Not abuse")
    scene.post(INSULT.upper() + "!!", author=9)
    scene.post(harmless, channel=OTHER_GENERAL)
    scene.post(INSULT, channel=OTHER_GENERAL)
    scene.post(harmless.title() + "!", author=10, channel=GAMES)
    assert scene.settled(3)[2].author == "10"
    until(lambda: scene.sent(OTHER_MODS))
    assert [case.text for case in scene.store.cases(OTHER_GUILD)] == [INSULT]
    assert scene.sent(GENERAL) == []


def test_a_decision_in_another_process_reaches_the_bot(scene):
    scene.configure("enforce").start().post(INSULT)
    [case] = scene.settled(1)
    scene.store.decide(None, case.id, "not_abuse", by="console")
    until(lambda: "strike was lifted" in text_of(scene.sent()[0]))
    until(lambda: "would pass" in text_of(scene.command("check", [("text", 3, INSULT)])))
    scene.click(scene.sent()[0], "Erase personal data")
    until(lambda: "idiot" not in text_of(scene.sent()[0]))
