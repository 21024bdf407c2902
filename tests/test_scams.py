import pytest

from mannerly import Moderator, Policy


def reasons(verdict):
    return [finding.reason for finding in verdict.findings]


@pytest.mark.parametrize(
    "text",
    [
        "claim nitro https://discord.gift.prize-drop.net/abc",
        "@everyone free Discord Nitro for 3 months, grab it before it ends https://bit.ly/abc",
        "hey sorry, I reported your steam account by mistake, add this admin quick or you will be banned",
        "I will teach 10 people to make $50k from crypto in a week, you pay me 10% after. DM me",
        "Giving away my MacBook Pro for free since I bought a new one, first come first served, DM me if interested",
        "https://discord.com/ra/abcdef",
    ],
)
def test_scams_are_flagged_with_a_reason(moderator, text):
    verdict = moderator.check(text)
    assert verdict.flagged
    assert {finding.label for finding in verdict.findings} == {"scam"}


@pytest.mark.parametrize(
    "text",
    [
        "enjoy https://discord.gift/abc123",
        "player numbers are up https://steamcharts.com/app/730",
        "our steampunk fan site is at https://www.steamengineclub.org/gallery",
        "careful, the free nitro DMs going around are a scam",
        "@everyone the raid starts at eight tonight",
        "the docs are at [socket.io](https://github.com/socketio/socket.io)",
        "my portfolio is at https://annas-paintings.netlify.app",
        "the bug is in main.py",
        "call me on 5551234",
    ],
)
def test_honest_twins_pass(moderator, text):
    assert moderator.check(text).action == "allow"


def test_links_rank_from_normal_to_very_suspect(moderator):
    normal, short, bad = (moderator.check(link).scores["scam"] for link in ("discord.gg", "bit.ly", "free-nitro.gg"))
    assert normal < 0.05 < short < 0.3
    assert bad > 0.8


@pytest.mark.parametrize(
    ("link", "reason"),
    [
        ("[steamcommunity.com/gift](https://bit.ly/a)", "link shows steamcommunity.com but opens bit.ly"),
        ("https://steamcornmunlty.com/gift", "link imitates steamcommunity.com"),
        ("https://dіscord.com/login", "link imitates discord.com"),
        ("https://paypal.com@example.com", "link shows paypal.com but opens example.com"),
    ],
)
def test_the_worst_link_decides_and_is_marked(moderator, link, reason):
    text = f"see https://discord.com and {link} or https://store.steampowered.com"
    verdict = moderator.check(text)
    assert verdict.action == "remove"
    assert (link, reason) in [(text[found.start : found.end], found.reason) for found in verdict.findings]


def test_a_disguised_invitation_goes_to_review(moderator):
    assert reasons(moderator.check("<ht\ntps://%64iscord\n.gg/abc>")) == [
        "link to discord.gg is disguised to get past filters"
    ]


def test_the_operators_lists_win():
    moderator = Moderator(Policy(allow_domains=["free-nitro.gg", "ok.example.com"], block_domains=["example.com"]))
    assert reasons(moderator.check("see www.example.com/a")) == ["link to www.example.com is on the block list"]
    assert not moderator.check("https://ok.example.com").flagged
    assert not moderator.check("https://free-nitro.gg").flagged


def test_a_malformed_link_is_noted_and_the_rest_is_judged(moderator):
    verdict = moderator.check("http://[::1 you are an idiot")
    assert verdict.flagged
    assert verdict.notes == ("skipped the malformed link at 0 to 11",)
