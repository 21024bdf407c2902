import json
import logging
import re
import subprocess
import sys

import pytest
from workbench_samples import CALM, ROWS, SPOILER, TRADE, train, write_csv

from mannerly import Moderator

pytestmark = pytest.mark.extra("train")

ARCHITECTURES = ["tfidf", "bayes-forest", "convnet", "textcnn", "lstm", "bilstm", "gru", "encoder"]
WITHOUT_TRAINING_LIBRARIES = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "sklearn", "scipy", "onnx", "polars"]))
from mannerly import Moderator
print(*(verdict.action for verdict in Moderator(model=sys.argv[1]).check_many(sys.argv[2:])))
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_architecture_learns_and_is_served(cli, tmp_path, base, architecture):
    file = write_csv(tmp_path / "chat.csv")
    epochs = 6 if architecture == "encoder" else 3
    assert cli("train", file, "--arch", architecture, "-o", "model", "--base", base, "--epochs", epochs)[0] == 0
    moderator = Moderator(model=tmp_path / "model")
    texts = [SPOILER, TRADE, CALM, "", f"{CALM} " * 60, "\ud800\0 [PAD]", *(text for text, _ in ROWS[::5])]
    verdicts = moderator.check_many(texts)
    assert [[finding.label for finding in verdict.findings] for verdict in verdicts[:4]] == [
        ["spoiler"],
        ["trade"],
        [],
        [],
    ]
    assert [verdict.flagged for verdict in verdicts[:4]] == [True, True, False, False]
    assert verdicts[2].scores["neither"] > 0.5
    assert verdicts == [*map(moderator.check, texts)]


def test_an_average_with_cleaning_is_served_without_the_training_libraries(tmp_path, base):
    model = train(tmp_path / "model", architectures=["gru", "tfidf"], clean=True, base=base, epochs=2)
    assert [member["architecture"] for member in manifest(model)["members"]] == ["gru", "tfidf"]
    command = [sys.executable, "-c", WITHOUT_TRAINING_LIBRARIES, model, "The BÜTLERS were the killers!!", CALM]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "review allow\n"
    plain, dressed = Moderator(model=model).check_many(["butler killer", "The BÜTLERS were the killers!!"])
    assert plain.scores["spoiler"] == dressed.scores["spoiler"]


def test_spelling_is_corrected_when_serving(tmp_path):
    moderator = Moderator(model=train(tmp_path / "model", spell=True))
    right, wrong = moderator.check_many(["the captain dies", "the captian dies"])
    assert right.scores["spoiler"] == wrong.scores["spoiler"]


def test_tokens_are_those_of_the_tokenizer(base):
    from mannerly.workbench.pretrained import base_tokenizer, base_tokens

    for text in ["", SPOILER, f" The  bütler,is\n[SEP] the\u00a0killer! {'x' * 200} 中文 the"] * 2:
        assert base_tokens(base)(text) == base_tokenizer(base).encode(text).ids


def test_a_large_file_is_undersampled_only_for_a_network():
    from mannerly.workbench.plan import Plan

    assert Plan(["gru"]).ways_to_balance(100_000) == ["undersample"]
    assert Plan(["gru"]).ways_to_balance(1_000) == Plan(["tfidf"]).ways_to_balance(100_000) == ["cluster-oversample"]
    assert Plan(["gru"], balance=["none"]).ways_to_balance(100_000) == ["none"]


def test_a_seed_fixes_the_model(tmp_path, base):
    plan = {"architectures": ["convnet"], "base": base, "epochs": 1}
    first, again, other = (
        train(tmp_path / name, seed=seed, **plan) for name, seed in zip("abc", (1, 1, 2), strict=True)
    )
    assert contents(first) == contents(again)
    assert manifest(first)["members"] != manifest(other)["members"]


def test_an_interrupted_run_keeps_the_old_model_and_resumes(tmp_path, base, caplog):
    model = train(tmp_path / "model")
    (model / "notes.txt").write_text("mine")
    before, plan = contents(model), {"architectures": ["tfidf", "convnet"], "base": base, "epochs": 3, "seed": 1}

    def interrupt(record):
        if record.getMessage().startswith("epoch 2"):
            raise KeyboardInterrupt
        return True

    caplog.set_level(logging.INFO, "mannerly")
    with caplog.filtering(interrupt), pytest.raises(KeyboardInterrupt):
        train(model, **plan)
    assert contents(model) == before
    caplog.clear()
    train(model, **plan)
    assert re.findall(r"epoch (\d):", caplog.text) == ["2", "3"]
    assert contents(model).keys() == {*manifest(model)["files"], "manifest.json", "notes.txt"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "model.csv"]
    assert Moderator(model=model).check(SPOILER).flagged


def test_training_stops_when_the_held_out_rows_get_worse(tmp_path, base, caplog):
    # The held-out rows contradict the others, so the more it learns, the worse it does.
    rows = [
        (text, int((label == "spoiler") == bool(at % 4)), "train" if at % 4 else "dev")
        for at, (text, label) in enumerate(ROWS)
    ]
    caplog.set_level(logging.INFO, "mannerly")
    train(tmp_path / "model", rows, ("text", "spoiler", "split"), architectures=["convnet"], base=base, epochs=12)
    aucs = [*map(float, re.findall(r"held-out AUC ([\d.]+)", caplog.text))]
    assert len(aucs) < 12
    assert aucs[int(re.search(r"keeping epoch (\d+)", caplog.text)[1]) - 1] == max(aucs)


def test_a_search_keeps_the_setting_that_cross_validates_best(tmp_path, caplog):
    noisy = [(text, label if at % 5 else "trade") for at, (text, label) in enumerate(ROWS)]
    caplog.set_level(logging.INFO, "mannerly")
    [member] = manifest(train(tmp_path / "model", noisy, folds=4, search=4))["members"]
    tried = dict(re.findall(r"tfidf \((.*)\): AUC ([\d.]+) ± [\d.]+ over 4 folds", caplog.text))
    assert len(tried) == 4
    assert len(set(tried.values())) > 1
    assert tried["freedom {freedom}, terms {terms}".format(**member["knobs"])] == max(tried.values())


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (ROWS, ["--labels", "toxic"], "no label column 'toxic'"),
        (ROWS, ["--column", "body"], "no single column named 'body'"),
        (ROWS[::20], [], "needs 30 labelled rows"),
        ([(text, 1) for text, _ in ROWS], [], "'label' has only one class"),
        ([*ROWS, ("one of a kind", "rare")], [], "'rare' has too few rows"),
        ([(text, len(label) % 7) for text, label in ROWS], [], "--harmless with one of: label_0, label_5"),
        (ROWS, ["--arch", "ltsm"], 'Did you mean "lstm"'),
        (ROWS, ["--clean"], "for the word-based models"),
        (ROWS, ["--balance", "translate"], "needs an LLM"),
        (ROWS, ["--base", "./nowhere/at/all"], "cannot be loaded"),
        (ROWS, ["-o", "."], "is not empty"),
    ],
)
def test_a_fault_is_named_before_any_training(cli, tmp_path, rows, options, message):
    code, _, errors = cli("train", write_csv(tmp_path / "chat.csv", rows=rows), "-o", "model", *options)
    assert code == 2
    assert message in errors
    assert [path.name for path in tmp_path.iterdir()] == ["chat.csv"]


def write_export(path, cases):
    unknown = dict.fromkeys(["abuse", "threat", "identity_hate", "scam", "insult"])
    path.write_text("".join(json.dumps({"text": text, "harmful": int(bad)} | unknown) + "\n" for text, bad in cases))
    return path


def test_a_model_of_decisions_is_recommended_only_if_it_is_better(cli, tmp_path, monkeypatch):
    decided = write_export(tmp_path / "cases.jsonl", [(text, label == "spoiler") for text, label in ROWS])
    output = cli("train", decided, "--arch", "tfidf", "-o", "model")[1]
    assert re.search(r"the current model misses (\d+) of \1 confirmed", output)
    assert "Recommended" in output

    monkeypatch.setenv("MANNERLY_MODEL", "model")
    before = contents(tmp_path / "model")
    output = cli("train", decided, "--arch", "bayes-forest", "-o", "model")[1]
    assert "Not recommended" in output
    assert "Use it" not in output
    assert contents(tmp_path / "model") == before
