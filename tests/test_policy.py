import pytest
from hypothesis import given
from hypothesis import strategies as st

from mannerly import Moderator, Policy, SettingsError, Threshold
from mannerly.labels import LABELS
from mannerly.policy.policy import PRESETS

scores = st.fixed_dictionaries(dict.fromkeys(LABELS, st.floats(0, 1)))


@given(scores)
def test_a_stricter_preset_never_acts_less(scores):
    lenient, balanced, strict = (Policy(preset).action(scores) for preset in ("lenient", "balanced", "strict"))
    assert strict.reaches(balanced)
    assert balanced.reaches(lenient)


@given(scores, st.sampled_from(LABELS), st.sampled_from(list(PRESETS)))
def test_a_higher_score_never_acts_less(scores, label, preset):
    policy = Policy(preset)
    assert policy.action(scores | {label: (scores[label] + 1) / 2}).reaches(policy.action(scores))


def test_only_the_strict_preset_stops_swearing(moderator):
    text = "this update is fucking great"
    assert not moderator.check(text).flagged
    verdict = Moderator(Policy("strict")).check(text)
    assert verdict.flagged
    assert [text[finding.start : finding.end] for finding in verdict.findings] == ["fucking"]


def test_a_threshold_replaces_the_presets():
    policy = Policy(thresholds={"abuse": Threshold(review=0.3), "scam": Threshold()})
    none = dict.fromkeys(LABELS, 0.0)
    assert [policy.action(none | {"abuse": score}) for score in (0.29, 0.3, 1.0)] == ["allow", "review", "review"]
    assert policy.action(none | {"scam": 1.0}) == "allow"


@pytest.mark.parametrize("typed", ["Zorblax", "z0rbl4x", "zor\u200bblax", "z o r b l a x", "Blue  Cheese", "笨蛋"])
def test_deny_words_remove_through_disguises(typed):
    text = f"I like {typed} a lot"
    verdict = Moderator(Policy(deny_words=["zorblax", "blue cheese", "笨蛋"])).check(text)
    assert verdict.action == "remove"
    assert [text[found.start : found.end] for found in verdict.findings if found.label == "deny_word"] == [typed]


def test_deny_words_match_whole_words():
    assert not Moderator(Policy(deny_words=["ass", "c++"])).check("pass the class in c").flagged


def test_an_allowed_word_does_not_excuse_the_rest(moderator):
    tolerant = Moderator(Policy(allow_words=["Idiot"]))
    assert moderator.check("hello idiot").flagged
    assert not tolerant.check("hello idiot").flagged
    text = "idiot, you are a worthless moron"
    assert "moron" in text[tolerant.check(text).findings[-1].start :]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Policy("strikt"), 'Did you mean "strict"'),
        (lambda: Policy(thresholds={"treat": Threshold(0.5)}), 'Did you mean "threat"'),
        (lambda: Policy(thresholds={"scam": 0.5}), "like Threshold"),
        (lambda: Threshold(80), "at most 1"),
        (lambda: Threshold(0.9, 0.5), "above the remove"),
        (lambda: Policy(deny_words="spam"), "must be a list"),
        (lambda: Policy(scam_pictures=["scam.png"]), "not a picture hash"),
        (lambda: Moderator(Policy(deny_words=["https://example.com"])), "domain lists"),
    ],
)
def test_a_bad_policy_is_explained(make, message):
    with pytest.raises(SettingsError, match=message):
        make()


def test_a_bare_preset_is_explained():
    with pytest.raises(TypeError, match=r"Policy\('strict'\)"):
        Moderator("strict")


def test_a_list_may_be_an_open_file(tmp_path):
    (tmp_path / "words").write_text("apple\npear\n")
    with (tmp_path / "words").open() as words:
        assert Moderator(Policy(deny_words=words)).check("a pear").action == "remove"
