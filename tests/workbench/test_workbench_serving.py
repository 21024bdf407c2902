import csv
import json
import re
import shutil

import pyarrow.parquet
import pytest
from serving import chromium, running  # noqa: F401
from workbench_samples import CALM, ROWS, SPOILER, train

from mannerly import Action, ModelError, Moderator, Policy

pytestmark = pytest.mark.extra("train")

SCAM = "free nitro https://dlscord.gift/a"


@pytest.mark.parametrize("preset", ["lenient", "balanced", "strict"])
def test_own_labels_flag_and_the_harmless_one_never_does(own, preset):
    moderator = Moderator(Policy(preset), model=own)
    spoiler, calm = moderator.check_many([f" {SPOILER} ", CALM])
    assert spoiler.flagged
    assert [(found.label, found.start, found.end) for found in spoiler.findings] == [("spoiler", 1, len(SPOILER) + 1)]
    assert calm.scores["neither"] > 0.9
    assert (calm.action, calm.findings) == (Action.ALLOW, ())


def test_scams_word_lists_and_rewriting_still_work(own, moderator):
    mine = Moderator(model=own).with_policy(Policy(deny_words=["lunch"]))
    assert mine.check(SCAM).action is moderator.check(SCAM).action is not Action.ALLOW
    assert mine.check(CALM).action is Action.REMOVE
    rude = "the weather is fucking lovely"
    assert mine.rewrite(rude) == moderator.rewrite(rude) == "the weather is lovely"
    assert mine.rewrite(SPOILER) is None
    assert mine.warning("Sam", SPOILER, mine.check(SPOILER)).startswith("Sam, ")


def test_a_policy_taken_to_the_bundled_model_acts_on_its_labels(own):
    assert Moderator(Moderator(model=own).policy).check("you are a worthless idiot").flagged


def test_settings_set_thresholds_for_own_and_bundled_labels(cli, tmp_path, own):
    def action(text):
        return json.loads(cli("check", "--json", "--model", own, text)[1])["action"]

    insult = f"{CALM}, you worthless idiot"
    assert (action(SPOILER), action(insult)) == ("review", "allow")
    (tmp_path / "mannerly.toml").write_text("[thresholds]\nspoiler = {remove = 0.5}\ninsult = {review = 0.5}")
    assert (action(SPOILER), action(insult)) == ("remove", "review")
    assert 'no label "spoiler"' in cli("check", SPOILER)[2]


def test_a_scan_has_a_column_for_each_label(cli, tmp_path, own):
    (tmp_path / "in.jsonl").write_text(f'{{"text": "{SPOILER}"}}\n{{"id": 1}}\n')
    assert cli("scan", "in.jsonl", "-o", "out.csv", "--model", own)[0] == 0
    assert cli("scan", "in.jsonl", "-o", "out.parquet", "--model", own)[0] == 0
    scores = Moderator(model=own).check(SPOILER).scores
    with (tmp_path / "out.csv").open() as file:
        tables = list(csv.DictReader(file)), pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    for judged, broken in tables:
        assert {label: float(judged[f"verdict_{label}"]) for label in scores} == scores
        assert "no value" in broken["verdict_error"]


def test_labels_with_bundled_names(tmp_path):
    rows = [(text, int(label == "spoiler"), int(label == "trade")) for text, label in ROWS]
    moderator = Moderator(model=train(tmp_path / "model", rows, ("text", "toxic", "scam")))
    verdict = moderator.check(SPOILER)
    assert verdict.flagged
    assert verdict.scores["toxic"] > 0.5 > verdict.scores["own_scam"]
    assert moderator.check(SCAM).scores["scam"] > 0.5


def test_a_damaged_folder_is_refused(own, tmp_path):
    [weights] = shutil.copytree(own, tmp_path / "copy").glob("*weights.npy")
    weights.write_bytes(weights.read_bytes()[:-1])
    with pytest.raises(ModelError, match="checksum"):
        Moderator(model=tmp_path / "copy")


def test_every_route_and_the_console_act_on_own_labels(own, tmp_path, chromium):  # noqa: F811
    from playwright.sync_api import expect

    def judged(text):
        comment = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}}
        toxicity = server.client.post("/v1alpha1/comments:analyze", json=comment).json()["attributeScores"]["TOXICITY"]
        return (
            server.client.post("/v1/check", json={"text": text}).json()["action"],
            server.client.post("/v1/moderations", json={"input": text}).json()["results"][0]["flagged"],
            toxicity["summaryScore"]["value"] >= 0.7,
        )

    with running(tmp_path, "--model", own) as server:
        assert (judged(SPOILER), judged(CALM)) == (("review", True, True), ("allow", False, False))
        page = chromium.new_page()
        page.goto(server.login_url)
        page.get_by_role("textbox").fill(SPOILER)
        expect(page.get_by_role("meter", name="Spoiler")).to_have_attribute("aria-valuenow", re.compile("9.|100"))
        page.get_by_role("link", name="Policy").click()
        expect(page.get_by_label("Spoiler: review from")).to_have_value(re.compile("0."))
        page.get_by_label("Spoiler: remove from").fill("0.9")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.get_by_role("button", name="Save").click()
        assert judged(SPOILER) == ("remove", True, True)
