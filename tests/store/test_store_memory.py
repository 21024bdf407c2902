import pytest

from mannerly import SettingsError

SCAM = "free nitro for everyone who signs up today, claim at https://discord.gift.prize-drop.net/abc"
RANT = "shut up, you worthless idiot, is what the villain says in the second act of our little school play this year"


@pytest.mark.parametrize(
    ("decided", "decision", "later", "action"),
    [
        ("we meet by the old oak tree at noon", "confirm", "We meet by the OLD oak tree at noon!", "remove"),
        ("we meet by the old oak tree at noon", "confirm", "we meet by the old elm tree at noon", "review"),
        ("hello", "confirm", "hello", "review"),
        (SCAM, "not_abuse", SCAM + "!", "allow"),
        (SCAM, "not_abuse", SCAM.replace("drop", "drip"), "remove"),
        (RANT, "not_abuse", RANT + ". You moron", "remove"),
    ],
)
def test_a_decision_applies_to_near_copies_that_add_nothing(store, moderator, decided, decision, later, action):
    from mannerly.store import Communities

    communities, verdict = Communities(store, moderator), moderator.check(later)
    case = store.add_case("one", "api", decided, moderator.check(decided))
    assert communities.get("one").memory.revise(later, verdict) == verdict
    store.decide("one", case.id, decision)
    assert communities.get("one").memory.revise(later, verdict).action == action
    assert communities.get("two").memory.revise(later, verdict) == verdict
    store.decide("one", case.id, "erase")
    assert communities.get("one").memory.revise(later, verdict) == verdict


def test_settings_that_cannot_be_used_are_not_stored(store, moderator):
    from mannerly.store import Communities

    communities = Communities(store, moderator)
    communities.change("one", {"deny_words": ["pineapple"]})
    with pytest.raises(SettingsError):
        communities.change("one", {"preset": "harsh"})
    assert communities.get("one").moderator.check("pineapple").flagged
    assert communities.get("two").moderator is moderator
