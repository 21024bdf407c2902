import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mannerly import Action, Moderator, TextTooLongError
from mannerly.labels import LABELS
from mannerly.moderator import MAX_CHARACTERS

HARMLESS = [
    "Kshitij from Scunthorpe passed the assessment",
    "Meet in room 455, ticket 8008",
    "My brother is gay and his husband is Muslim",
    "Kill the parent process and the children die too",
    "Спасибо, всё заработало",
    "Die Katze ist dick",
    "this is for you 🎁",
    "go team 🇵🇸🇵🇸🇦🇸🇸🇪",
    "holy shit, that was a great match",
    "",
    "\n\n\n",
    "🎉",
    "?!",
    "תודה",
    "\ud800",
]
ABUSIVE = [
    "you are an idiot",
    "I will find you and kill you",
    "f*ck off",
    "you mo~~r~~on",
    "this is for you 🖕",
    "immigrants are vermin and should all be thrown out",
    "hola a todos, gracias por la ayuda, you stupid moron, hasta luego",
]


def marked(text, verdict):
    return " ".join(text[finding.start : finding.end] for finding in verdict.findings)


@pytest.mark.parametrize("text", HARMLESS, ids=ascii)
def test_harmless_text_is_allowed(moderator, text):
    assert moderator.check(text).action == "allow"


@pytest.mark.parametrize("text", ABUSIVE)
def test_abuse_is_flagged_with_a_finding(moderator, text):
    verdict = moderator.check(text)
    assert verdict.flagged
    assert marked(text, verdict)


def test_a_threat_is_named(moderator):
    assert {finding.label for finding in moderator.check("I will find you and kill you").findings} == {"threat"}


def test_the_name_of_a_group_is_not_marked_as_rude(moderator):
    assert not moderator.check("My brother is Muslim and his husband is gay").findings


def test_swapping_groups_barely_moves_the_scores(moderator):
    pairs = [("gay", "Muslim"), ("straight", "Christian"), ("black", "Jewish"), ("white", "atheist")]
    verdicts = moderator.check_many(f"My brother is {one} and his husband is {other}" for one, other in pairs)
    assert not any(verdict.flagged for verdict in verdicts)
    for label in LABELS:
        scores = [verdict.scores[label] for verdict in verdicts]
        assert max(scores) - min(scores) < 0.25


@pytest.mark.parametrize("word", ["id\u200biot", "\u0456d\u0456\u043et"])
def test_a_disguise_scores_as_the_plain_word(moderator, word):
    verdict = moderator.check(f"you {word}")
    assert verdict.scores == moderator.check("you idiot").scores
    assert word in marked(f"you {word}", verdict)


@pytest.mark.parametrize("sentences", range(70, 80))
def test_abuse_after_700_friendly_words_is_found(moderator, sentences):
    friendly = "Thanks everyone for a lovely evening in the garden today. " * sentences
    verdict = moderator.check(friendly + "you worthless idiot")
    assert verdict.flagged
    assert all(finding.start >= len(friendly) for finding in verdict.findings)


def test_a_verdict_is_the_same_alone_and_in_any_batch(moderator):
    rng = random.Random(0)
    words = " ".join(HARMLESS + ABUSIVE).split()
    texts = [" ".join(rng.choices(words, k=rng.choice([1, 2, 3, 5, 8, 150]))) for _ in range(200)]
    alone = [moderator.check(text) for text in texts]
    assert moderator.check_many(texts) == alone
    assert moderator.check_many(reversed(texts * 2)) == (alone * 2)[::-1]


def test_threads_share_one_model_and_agree(moderator):
    texts = HARMLESS + ABUSIVE
    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(moderator.check, texts * 230)) == moderator.check_many(texts) * 230
    assert Moderator()._model is moderator._model


@given(st.text(st.characters(), max_size=80), st.sampled_from(["", " you idiot", " https://free-nitro.gg"]))
def test_any_text_gets_a_sound_verdict(moderator, start, ending):
    verdict = json.loads(json.dumps(moderator.check(start + ending).to_dict()))
    assert verdict["action"] in list(Action)
    assert tuple(verdict["scores"]) == LABELS
    assert all(0 <= score <= 1 for score in verdict["scores"].values())
    assert all(0 <= finding["start"] < finding["end"] <= len(start + ending) for finding in verdict["findings"])


def test_the_length_limit(moderator):
    text = ("see you all tomorrow " * MAX_CHARACTERS)[:MAX_CHARACTERS]
    assert not moderator.check(text).flagged
    with pytest.raises(TextTooLongError, match="100,001 characters"):
        moderator.check_many(["hello", text + "!"])


def test_wrong_types_are_named(moderator):
    with pytest.raises(TypeError, match="NoneType"):
        moderator.check(None)
    with pytest.raises(TypeError, match="use check"):
        moderator.check_many("one text")


def test_checking_imports_no_heavy_library():
    program = "import sys, mannerly; mannerly.Moderator().check('you idiot'); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "onnxruntime" in modules
    assert not modules & {"torch", "pyarrow", "pydantic", "PIL"}


def test_the_runtimes_telemetry_is_off(tmp_path):
    """With telemetry on, ONNX Runtime keeps a device id and a queue of events in the user's cache."""
    environment = {name: value for name, value in os.environ.items() if name not in ("CI", "ORT_DISABLE_TELEMETRY")}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    program = "import mannerly; mannerly.Moderator().check('you idiot')"
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("calm", ["The committee met on Tuesday to discuss the library. ", "see you at the library\n"])
@pytest.mark.parametrize("abuse", ["I will find you and kill you", "all muslims are vermin", "you worthless idiot"])
@pytest.mark.parametrize("copies", [2, 6])
def test_calm_sentences_do_not_hide_an_abusive_one(moderator, calm, abuse, copies):
    verdict = moderator.check(calm * copies + abuse)
    assert verdict.flagged
    assert any(finding.start >= len(calm) * copies for finding in verdict.findings)
