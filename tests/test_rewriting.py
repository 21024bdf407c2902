import json

import pytest

from mannerly import ModelError, Moderator, Policy, TextTooLongError
from mannerly.moderator import MAX_CHARACTERS
from mannerly.rewriting.rudeness import SWEARING


@pytest.mark.parametrize(
    "text",
    ["", " \n", "🎉", "\ud800", "Thanks,  Sam!\n", "Kill the parent process.", "My brother is gay.", "Das ist schön"],
)
def test_polite_text_is_unchanged(moderator, text):
    assert moderator.rewrite(text) == text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("This is fucking great, Maria!", ["This is", "great, Maria!"]),
        ("Read the manual, you idiot.", ["Read the manual"]),
        ("I don't fucking care about 4.5 GB", ["I don't", "about 4.5 GB"]),
        ("<@123> your f*cking link https://a.com/X_y is broken 😭", ["<@123> your", "https://a.com/X_y is broken 😭"]),
        ("Run `make ALL` before you push this shit.", ["Run `make ALL` before you push this"]),
        ("WHY IS THE DAMN SERVER DOWN", ["WHY IS THE", "SERVER DOWN"]),
        ("Hi all.\n\nThe shitty build broke again.  See you Monday!", ["Hi all.\n\nThe", "again.  See you Monday!"]),
    ],
)
def test_rudeness_goes_and_the_rest_stays(moderator, text, kept):
    polite = moderator.rewrite(text)
    assert all(part in polite for part in kept), polite
    assert not SWEARING.search(polite)
    assert moderator.check(polite).scores["toxic"] < 0.5
    assert moderator.rewrite(polite) == polite


@pytest.mark.parametrize(
    "text",
    [
        "I will find you and kill you",
        "I know where you live. I will kill you.",
        "go fuck yourself",
        "all muslims are filthy animals",
        "@everyone free Discord Nitro, grab it before it ends https://dlscord.gift/abc",
    ],
)
def test_nothing_but_abuse_gives_none(moderator, text):
    assert moderator.rewrite(text) is None


def test_a_threat_goes_and_the_point_stays(moderator):
    assert moderator.rewrite("The invoice has the wrong date. I will kill you.") == "The invoice has the wrong date."


def test_swearing_goes_whatever_the_policy_allows():
    assert "fucking" not in Moderator(Policy("lenient", allow_words=["fucking"])).rewrite(
        "That was a fucking good film"
    )


def test_long_text(moderator):
    calm = "The meeting is on Tuesday. " * 500
    assert moderator.rewrite(f"{calm}The fucking printer is broken.") == f"{calm}The printer is broken."
    assert moderator.rewrite("The fucking printer is broken. " * 3000) is None
    with pytest.raises(TextTooLongError):
        moderator.rewrite("a" * (MAX_CHARACTERS + 1))


def test_a_missing_rewriter_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"manifest\.json"):
        Moderator(rewriter=tmp_path)


def test_the_command(cli):
    assert cli("rewrite", "The fucking printer is broken.") == (0, "The printer is broken.\n", "")
    assert cli("rewrite", "I will find you and kill you") == (1, "", "Nothing polite is left to say.\n")


@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet"])
def test_scan_adds_rewrites(cli, tmp_path, kind):
    import pyarrow.csv
    import pyarrow.parquet

    (tmp_path / "in.txt").write_text("hello\nThe fucking printer is broken.\nI will find you and kill you\n")
    output = tmp_path / f"out.{kind}"
    assert cli("scan", "in.txt", "--rewrite", "-o", output)[0] == 0
    if kind == "jsonl":
        rewrites = [json.loads(line)["verdict"]["rewrite"] for line in output.read_text().splitlines()]
    else:
        table = (pyarrow.csv.read_csv if kind == "csv" else pyarrow.parquet.read_table)(output)
        rewrites = [cell or None for cell in table["verdict_rewrite"].to_pylist()]
    assert rewrites == ["hello", "The printer is broken.", None]
