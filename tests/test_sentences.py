import pytest
from hypothesis import given
from hypothesis import strategies as st

from mannerly import Finding
from mannerly.models.model import bundled_model
from mannerly.rewriting.meaning import Meaning
from mannerly.rewriting.rudeness import SWEARING
from mannerly.rewriting.sentence import KEPT, LONGEST, plain_words, sentences
from mannerly.text.reader import Reader

READER = Reader(bundled_model().lexicon)
PIECES = [*"ab .,!?*|`@§'\n😀é\u200b\ud800", "f*ck", "https://a.com/x", "<@12>", "i d i o t", "Sam", "**", "n't", "ﬁ"]
texts = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)


def only(text):
    [sentence] = sentences(text, READER)
    return sentence


@given(texts)
def test_sentences_are_in_order_short_and_unchanged_by_their_own_words(text):
    free = 0
    for sentence in sentences(text, READER):
        assert free <= sentence.start < sentence.end
        assert len(sentence.words) <= LONGEST
        assert sentence.reworded(sentence.words) == text[sentence.start : sentence.end]
        free = sentence.end


@given(texts, st.randoms(use_true_random=False))
def test_deleting_words_never_touches_what_is_protected(text, rng):
    for sentence in sentences(text, READER):
        reworded = sentence.reworded([word for word in sentence.words if word == KEPT or rng.random() < 0.7])
        assert reworded.count("😀") == sentence.text.count("😀")
        assert reworded.count("<@12>") == sentence.text.count("<@12>")


@pytest.mark.parametrize(
    "kept",
    ["<@123>", "@shitlord", "u/some_one", "`rm -rf crap`", "https://a.com/damn?x=1", "a@b.org", "👍🏽", ":kekw:", "да"],
)
def test_what_must_stay_is_hidden_from_the_model(kept):
    assert only(f"see {kept} now").words == ["see", KEPT, "now"]


@pytest.mark.parametrize(
    ("typed", "words", "expected"),
    [
        ("Idiot, read the FAQ.", "read the faq.", "Read the FAQ."),
        ("Read the FAQ, you idiot!", "read the faq!", "Read the FAQ!"),
        ("Damn @sam is late", f"{KEPT} is late", "@sam is late"),
        ("Damn https://a.com is down", f"{KEPT} is down", "https://a.com is down"),
        ("THIS IS SHIT", "this is bad", "THIS IS BAD"),
        ("It’s f*cking  cold in Zürich", "it's cold in zurich", "It’s  cold in Zürich"),
        ("that is **fucking** great", "that is great", "that is great"),
        ("that is **shit** work", "that is poor work", "that is **poor** work"),
        ("**Damn** it works", "it works", "It works"),
        ("it works ||damn||", "it works", "it works"),
        ("**Damn it** works", "it works", "**It** works"),
        ("(fucking cold)", "(cold)", "(cold)"),
        ("Fuck if anyone knows", "i doubt anyone knows", "I doubt anyone knows"),
        ("what a dumb-ass idea", "what a bad idea", "what a bad idea"),
        ("it 's fucking cold", "it's cold", "it's cold"),
        ("cold as fuck", "very cold", "very cold"),
        ("yes,damn it,go", "yes, go", "yes,go"),
    ],
)
def test_only_the_changed_words_are_retyped(typed, words, expected):
    assert only(typed).reworded(plain_words(words)) == expected


@pytest.mark.parametrize(
    ("typed", "proposal", "kept"),
    [
        ("I don't fucking want it", "i don't want it", True),
        ("I don't fucking want it", "i want it", False),
        ("I fucking want it", "i don't want it", False),
        ("I fucking hate it", "i love it", False),
        ("this plan is stupid", "this plan is not wise", True),
        ("Tell Maria the stupid meeting moved", "tell the meeting moved", False),
        ("the stupid build takes 40 minutes", "the build takes 4 minutes", False),
        ("<@1> stop the stupid spam", "stop the spam", False),
        ("in the end, he was stupid.", "in the end, he was.", False),
        ("this plan is stupid", "this plan is unwiseness", False),
        ("block block the stupid bot", "block block block the bot", False),
        ("those stupid white people tan well", "those people tan well", False),
        ("the stupid printer jams whenever paper gets damp", "the printer", False),
    ],
)
def test_a_proposal_must_keep_the_meaning(typed, proposal, kept):
    marked = [Finding("toxic", 1, at, at + 6, "") for at in [typed.find("stupid")] if at >= 0]
    assert Meaning(only(typed), marked, READER.lexicon.words).is_kept_by(plain_words(proposal)) == kept


def test_changes_that_touch_no_rude_word_are_undone():
    meaning = Meaning(only("the damn train to Leeds or York is late"), [], READER.lexicon.words)
    assert meaning.least_of(plain_words("the train to leeds is late")) == plain_words(
        "the train to leeds or york is late"
    )


def test_an_authors_stops_stay():
    meaning = Meaning(only("the damn train is late...."), [], READER.lexicon.words)
    assert meaning.least_of(plain_words("the train is late..")) == plain_words("the train is late....")


def test_a_mark_on_a_whole_sentence_frees_none_of_its_words():
    typed = "you must be the worst person who ever lived"
    meaning = Meaning(only(typed), [Finding("insult", 1, 0, len(typed), "")], READER.lexicon.words)
    assert not meaning.is_kept_by(plain_words("you must have lived"))


def test_swearing_is_not_found_inside_other_words():
    assert not SWEARING.search("Kshitij Yamashita of Scunthorpe will assess the class's shiitake scrap in a shell")
    assert not SWEARING.search("They sniggered at the niggardly offer")
