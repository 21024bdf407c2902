from datetime import UTC, datetime, timedelta

import pytest

from mannerly import Action, Finding, Verdict

AWKWARD = "you \x00 \ud83d idiot 🖕"


def flagged(label="insult"):
    return Verdict(Action.REMOVE, {label: 0.97}, (Finding(label, 0.97, 0, 3, "link imitates example.org"),), ("note",))


def test_a_case_comes_back_as_it_went_in(store):
    added = store.add_case(
        "one", "api", AWKWARD, flagged(), author=AWKWARD, author_name=AWKWARD, pictures=["ab"], details={"a": AWKWARD}
    )
    case = store.case("one", added.id)
    assert case == added
    assert (case.text, case.author_name, case.details, case.pictures) == (AWKWARD, AWKWARD, {"a": AWKWARD}, ["ab"])
    assert (case.verdict, case.label, case.status) == (flagged(), "insult", "open")
    assert abs(case.created_at - datetime.now(UTC)) < timedelta(minutes=5)
    assert store.cases("one", author=AWKWARD) == [case]


def test_listing_filters_and_pages(store):
    ids = [store.add_case("one", "api", str(number), flagged()).id for number in range(5)]
    scam = store.add_case("two", "discord", "x", flagged("scam")).id
    store.decide("one", ids[0], "confirm", by="moderator")

    def listed(community, **filters):
        return [case.id for case in store.cases(community, **filters)]

    assert listed("one", limit=2) == [ids[4], ids[3]]
    assert listed("one", before=ids[3]) == ids[2::-1]
    assert listed("one", status="confirmed") == [ids[0]]
    assert listed(None, label="scam") == listed(None, source="discord") == [scam]
    assert len(listed(None, before=10**30)) == 6
    assert store.case(None, 10**30) is None
    assert store.communities() == ["one", "two"]
    assert store.counts("one") == {("open", "insult"): 4, ("confirmed", "insult"): 1}


@pytest.mark.parametrize("decision", ["confirm", "not_abuse", "erase"])
def test_one_community_cannot_reach_another(store, decision):
    case = store.add_case("one", "api", "text", flagged(), author="7")
    store.change_settings("one", lambda _: {"preset": "strict"})
    assert store.case("two", case.id) is None
    assert store.decide("two", case.id, decision) is None
    assert store.forget("two", "7") == 0
    assert (store.cases("two"), store.counts("two"), store.settings("two")) == ([], {}, {})
    assert store.case("one", case.id) == case


def test_erasing_leaves_no_text_and_keeps_a_decision(store):
    undecided, decided = (store.add_case("one", "api", "text", flagged(), author="7", author_name="Al") for _ in "ab")
    store.decide("one", decided.id, "not_abuse")
    assert store.forget("one", "7") == 2
    for case, status in ((undecided, "erased"), (decided, "not_abuse")):
        left = store.case("one", case.id)
        assert (left.status, left.text, left.author, left.author_name) == (status, None, None, None)
        assert left.verdict.findings == ()


def test_cases_expire_and_ids_are_not_used_again(store):
    case = store.add_case("one", "api", "text", flagged())
    store.expire(datetime.now(UTC) + timedelta(days=30, minutes=-1))
    assert store.cases("one") == [case]
    store.expire(datetime.now(UTC) + timedelta(days=30, minutes=1))
    assert store.cases("one") == []
    assert store.add_case("one", "api", "text", flagged()).id > case.id


def test_settings_keep_awkward_text_and_survive_a_failed_change(store):
    store.change_settings(AWKWARD, lambda _: {"deny_words": [AWKWARD]})
    with pytest.raises(KeyError):
        store.change_settings(AWKWARD, lambda settings: settings["absent"])
    assert store.settings(AWKWARD) == {"deny_words": [AWKWARD]}
