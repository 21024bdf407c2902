import base64
import json
import re

import numpy as np
import pytest
from workbench_samples import CALM, ROWS, SPOILER, TRADE, write_csv

from mannerly.errors import FileError
from mannerly.labels import JIGSAW

pytestmark = pytest.mark.extra("train")

MARKUP = "<script>alert(1)</script> {{ 7*7 }} $x^$"
NAN = np.nan


def read(path, **options):
    from mannerly.workbench.source import Source, read_labelled

    return read_labelled(Source(path, **options)).rows


def with_charts(path):
    page = path.read_text()
    charts = re.findall(r"base64,([^\"]+)", page)
    assert charts
    return re.sub(r"base64,[^\"]+", "", page) + "".join(base64.b64decode(chart).decode() for chart in charts)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (
            f"id,comment_text,{','.join(JIGSAW)},seen\n1,a,1,0,0,0,0,1,1\n0,b,0,0,0,-1,0,,0",
            {},
            dict(zip(JIGSAW, [[1, 0], [0, 0], [0, 0], [0, NAN], [0, 0], [1, NAN]], strict=True)),
        ),
        (
            ",count,hate_speech,offensive_language,neither,class,tweet\n0,3,0,0,3,2,a\n1,3,0,3,0,1,b\n2,3,3,0,0,0,c",
            {},
            {"hate": [0, 0, 1], "neither": [1, 0, 0], "offensive": [0, 1, 0]},
        ),
        ("text;Is Rude\na;TRUE\nb;no\nc;1,0\nd;0.0E+00\ne;１", {}, {"is_rude": [1, 0, 1, 0, 1]}),
        ("text,label\na,spam\nb,Ham\nc,", {}, {"spam": [1, 0]}),
        ("text,label\na,1\nb,-1", {"harmless": ["-1"]}, {"label_1": [1, 0]}),
        ("text,label\na,1\nb,0", {"harmless": ["0"]}, {"label": [1, 0]}),
        ("text,label\na,1\nb,0", {"harmless": ["1"]}, {"label_0": [0, 1]}),
        ("text,tags\na,spam|rude\nb,rude\nc,none", {}, {"none": [0, 0, 1], "rude": [1, 1, 0], "spam": [1, 0, 0]}),
        ("text,label\na,hate\nb,rude\nc,normal", {"merge": "bad"}, {"bad": [1, 1, 0]}),
        ("text,share,x\na,0.8,1\nb,0.1,0", {"labels": ["share"]}, {"share": [1, 0]}),
        ("text,label\na,grossi\u00e8re\nb,grossie\u0300re\nc,ｏｋ", {}, {"grossière": [1, 1, 0]}),
        ("text,label\na,गाली\nb,गोली\nc,ok", {}, {"ok": [0, 0, 1], "गाली": [1, 0, 0], "गोली": [0, 1, 0]}),
        ("text,label\na,👎\nb,👍", {"harmless": ["👍"]}, {"👎": [1, 0]}),
        ("text,ok\na,1\nb,0", {}, {"harmful": [0, 1]}),
    ],
)
def test_labels_are_found(tmp_path, content, options, expected):
    (tmp_path / "file.csv").write_text(content)
    rows = read(tmp_path / "file.csv", **options)
    np.testing.assert_equal(dict(zip(rows.labels, rows.targets.T, strict=True)), expected)


def test_lists_of_labels_are_read(tmp_path):
    lines = ({"text": "a", "labels": labels} for labels in (["spam", "rude"], [], None, ["rude"]))
    (tmp_path / "file.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert read(tmp_path / "file.jsonl").targets.tolist() == [[1, 1], [0, 0], [1, 0]]


def test_a_weight_may_have_a_decimal_comma_unless_it_is_ambiguous(tmp_path):
    (file := tmp_path / "file.csv").write_text("text;rude;weight\na;1;1,5\nb;0;2")
    assert read(file).weights.tolist() == [1.5, 2]
    file.write_text("text;rude;weight\na;1;1,500\nb;0;2")
    with pytest.raises(FileError, match="1,500"):
        read(file)


def test_a_stray_value_is_named(tmp_path):
    file = write_csv(tmp_path / "file.csv", ("text", "rude"), [*[("a", 0), ("b", 1)] * 10, ("c", "maybe")])
    with pytest.raises(FileError, match="'rude' holds 'maybe'"):
        read(file)


def test_explore_counts_and_finds_duplicates_and_errors(cli, tmp_path):
    wrong = "the butler is the killer the captain dies in the finale"
    extra = [(wrong, "neither"), (MARKUP, "trade"), (MARKUP.upper(), "neither"), ("", "trade")]
    extra += [("shut up bitch", "trade")] * 40
    code, output, _ = cli("explore", write_csv(tmp_path / "chat.csv", rows=ROWS + extra), "--json")
    figures, page = json.loads(output), with_charts(tmp_path / "chat-explore.html")
    assert code == 0
    assert figures["labels"]["spoiler"] == {"yes": 72, "no": 187, "unknown": 0}
    assert (figures["repeated_rows"], figures["texts_with_conflicting_labels"]) == (40, 1)
    assert wrong in page.partition("Likely label errors")[2]
    assert "the text is empty" in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt; {{ 7*7 }}" in page
    assert "<script" not in page
    assert ">b****</text>" in page
    assert "bitch" not in page
    cli("explore", "chat.csv", "-o", "plain.html", "--show-slurs")
    assert ">bitch</text>" in with_charts(tmp_path / "plain.html")


def test_the_mask_hides_slurs_and_leaves_the_rest_readable():
    from mannerly.workbench.report import Mask

    assert Mask(show_slurs=False)("Gooks and gay people, you idiot") == "G**** and gay people, you i****"


def test_correlations_are_pearsons_over_known_rows():
    from mannerly.workbench.explore import correlations

    targets = np.random.default_rng(0).integers(0, 2, (50, 2)).astype(float)
    targets[:10, 0] = NAN
    assert correlations(targets) == pytest.approx(np.corrcoef(targets[10:].T))


def test_evaluate_weighs_rows_and_puts_models_side_by_side(cli, tmp_path, own):
    rows = [(SPOILER, "spoiler", 2), (TRADE, "trade", 1), (CALM, "neither", 6), (f"{SPOILER} {MARKUP}", "neither", 1)]
    rows += [(f"my gay friend says {CALM} {number}", "neither", 1) for number in range(10)]
    file = write_csv(tmp_path / "new.csv", ("text", "label", "weight"), rows)
    figures = json.loads(cli("evaluate", own, "bundled", file, "--json")[1])["labels"]["any label"]
    assert figures[str(own)]["confusion"] == [[16, 1], [0, 3]]
    assert figures["bundled"]["confusion"] == [[17, 0], [3, 0]]
    assert [figures[str(own)][name] for name in ("accuracy", "always_no")] == pytest.approx([0.95, 0.85])
    page = with_charts(tmp_path / "new-evaluate.html")
    assert "&lt;script&gt;" in page.partition("Harmless rows that it flags")[2]
    assert "<script" not in page
    assert '<th scope="row">gay</th><td>10</td><td>0.0%</td>' in page


def test_evaluate_leaves_out_the_rows_that_taught_the_model(cli, tmp_path, own):
    output = cli("evaluate", own, write_csv(tmp_path / "chat.csv"))[1]
    assert 'accuracy 100.0% (always "no" ' in output
    assert "172 rows are left out" in (tmp_path / "chat-evaluate.html").read_text()


def test_thresholds_part_the_rows_and_removal_needs_evidence():
    from mannerly.workbench.thresholds import suggested

    def balanced(copies):
        truth, scores = np.repeat([[1.0, 0.0], [0.8, 0.2]], copies, axis=1)
        return suggested(truth, truth, scores, np.ones(2 * copies))["balanced"]

    assert (balanced(10).review, balanced(10).remove) == (0.5, None)
    assert (balanced(200).remove, balanced(600).remove) == (None, 0.9)
