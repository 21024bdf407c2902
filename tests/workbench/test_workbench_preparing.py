import json

import numpy as np
import pytest
from test_llm import patient, service  # noqa: F401
from workbench_samples import ROWS, write_csv

from mannerly.models.model import bundled_model
from mannerly.text.cleaning import Cleaner
from mannerly.text.spelling import Speller

pytestmark = pytest.mark.extra("train")

RARE = [text for text, label in ROWS if "sword" in text][:10]
COMMON = [text for text, label in ROWS if label != "trade"]


@pytest.fixture
def rows(tmp_path):
    from mannerly.workbench.source import Source, read_labelled

    labelled = [(text, int(text in RARE)) for text in RARE + COMMON]
    return read_labelled(Source(write_csv(tmp_path / "rare.csv", rows=labelled))).rows


def balance(rows, method, base="", llm=None):
    from mannerly.workbench.augment import Variations
    from mannerly.workbench.balance import balanced

    return balanced(rows, [method], 0.5, Variations(base, llm, 0), 0)


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [("She eats Äpple and orange!", "she eat apple orange"), ("You aren't idiots, never", "you not idiot never")],
)
def test_classic_cleaning(text, cleaned):
    assert Cleaner()(text) == cleaned


def test_spelling_is_corrected_and_abuse_is_not_made_harmless():
    abusive = bundled_model().lexicon.sensitive
    speller = Speller(abusive, ["noobz"])
    assert [*map(speller.correct, ["definately", "tommorow", "noobz"])] == ["definitely", "tomorrow", "noobz"]
    rude = ["biatch", "fukin", "shiet", "retart", "idoit", "wanka", "nobheads", "bollock", "sheister", "phukking"]
    assert [*map(speller.correct, rude)] == rude


def test_spelling_does_not_make_a_harmless_word_abusive():
    assert Speller(["losers"], ()).correct("loders") == "loders"


@pytest.mark.parametrize(
    "method", ["weights", "oversample", "undersample", "cluster-oversample", "cluster-undersample"]
)
def test_a_method_reaches_the_ratio(rows, method):
    _, weights, repeats = balance(rows, method)
    counts = weights[:, 0] * repeats
    assert counts[:10].sum() / counts[10:].sum() == pytest.approx(0.5)
    assert (counts[:10] if "under" in method else counts[10:]).tolist() in ([1] * 10, [1] * len(COMMON))
    if method == "cluster-undersample":
        assert len(set(repeats[10:])) > 1


@pytest.mark.parametrize("method", ["swap", "delete", "insert", "synonym", "misspell"])
def test_variations_are_new_rows_of_the_rare_label(rows, base, method):
    varied = balance(rows, method, base)[0]
    added = varied[np.arange(len(rows), len(varied))]
    assert len(added) >= 10
    assert added.targets.min() == 1
    assert all("blade" in text for text in added.texts) == (method in ("insert", "synonym"))


def test_back_translation_sends_only_rare_training_rows(cli, tmp_path, rows, service, monkeypatch):  # noqa: F811
    service.answer = "I am sorry, but I cannot translate that."
    assert len(balance(rows, "translate", llm=patient(service))[0]) == len(rows)
    service.answer = "I sell my sword for gold"
    assert balance(rows, "translate", llm=patient(service))[0].texts[len(rows) :] == [service.answer]

    service.requests.clear()
    parts = [(text, int(text in RARE), ["train", "train", "dev", "test"][at % 4]) for at, text in enumerate(rows.texts)]
    for name, value in {"URL": service.url, "MODEL": "small", "TIMEOUT": "60"}.items():
        monkeypatch.setenv(f"MANNERLY_LLM_{name}", value)
    file = write_csv(tmp_path / "parts.csv", ("text", "trade", "split"), parts)
    assert cli("train", file, "--arch", "tfidf", "--balance", "translate", "-o", "model")[0] == 0
    sent = {json.loads(body["messages"][-1]["content"])["message"] for *_, body in service.requests}
    assert sent == {service.answer, *(text for text, rare, split in parts if rare and split == "train")}

    service.status = 500
    assert "The LLM failed" in cli("train", file, "--arch", "tfidf", "--balance", "translate", "-o", "model")[2]


def test_folds_spread_a_rare_label_and_keep_repeats_together(rows):
    rows = rows.plus([f"{text.upper()}!" for text in rows.texts], rows.targets)
    first, second = rows.folds(5, 0).reshape(2, -1)
    assert first.tolist() == second.tolist()
    assert np.bincount(first[:10]).tolist() == [2] * 5
