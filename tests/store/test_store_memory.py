import pytest

from mannerly import SettingsError

SCAM = "free nitro for everyone who signs up today, claim at https://discord.gift.prize-drop.net/abc"
RANT = "shut up, you worthless idiot, is what the villain says in the second act of our little school play this year"


@pytest.mark.parametrize(
    ("decided", "decision", "later", "action"),
    [
        ("we meet by the old oak tree at noon", "confirm", "We meet by the OLD oak tree at noon!", "remove"),
        ("we meet by the old oak tree at noon", "confirm", "we meet by the old elm tree at noon", "review"),
        ("we meet by the oaks", "confirm", "we meet by the oaks", "review"),  # 19 characters
        ("we meet by the ponds", "confirm", "we meet by the ponds", "remove"),
        ("we meet by the old ponds x", "confirm", "we meet by the old pools y", "review"),  # 88.5% alike
        ("we meet by the big ponds", "confirm", "we meet by the old ponds", "allow"),  # 87.5% alike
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


@pytest.mark.parametrize("listed", [{"block_domains": ["prize-drop.net"]}, {"deny_words": ["nitro"]}])
def test_a_later_list_entry_overrules_a_cleared_case(store, moderator, listed):
    from mannerly.store import Communities

    communities = Communities(store, moderator)
    store.decide("one", store.add_case("one", "api", SCAM, moderator.check(SCAM)).id, "not_abuse")
    communities.change("one", listed)
    community = communities.get("one")
    assert community.memory.revise(SCAM, community.moderator.check(SCAM)).action == "remove"


def test_the_memory_holds_the_latest_2000_decisions(store, moderator):
    from mannerly.store import Communities
    from mannerly.store.cases import new_row
    from mannerly.store.tables import cases

    communities, verdict = Communities(store, moderator), moderator.check(SCAM)
    store.decide("one", store.add_case("one", "api", SCAM, verdict).id, "not_abuse")
    row = new_row(store.cipher, "other", verdict, None, (), {}) | {"community": "one", "source": "api"}
    with store.database.writing("one") as connection:
        connection.execute(cases.insert(), [row | {"status": "confirmed", "decided_at": row["created_at"]}] * 1_999)
    assert not communities.get("one").memory.revise(SCAM, verdict).flagged
    store.decide("one", store.add_case("one", "api", "other", verdict).id, "confirm")
    assert communities.get("one").memory.revise(SCAM, verdict).flagged


def test_settings_that_cannot_be_used_are_not_stored(store, moderator):
    from mannerly.store import Communities

    communities = Communities(store, moderator)
    communities.change("one", {"deny_words": ["pineapple"]})
    with pytest.raises(SettingsError):
        communities.change("one", {"preset": "harsh"})
    assert communities.get("one").moderator.check("pineapple").flagged
    assert communities.get("two").moderator is moderator
