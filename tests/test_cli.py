import json
from importlib.metadata import version

import pytest

SWEARING = "this update is fucking great"


def action(cli, text, *options):
    return json.loads(cli("check", text, "--json", *options)[1])["action"]


def test_check_names_the_words_and_exits_with_zero(cli):
    code, output, _ = cli("check", "well, you are an idiot")
    assert code == 0
    assert 'idiot": insults a person' in output


def test_version(cli):
    assert cli("--version")[:2] == (0, f"mannerly {version('mannerly')}\n")


def test_scan_does_not_wait_in_silence_for_a_keyboard(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    code, _, errors = cli("scan")
    assert code == 2
    assert "Name a file" in errors


def test_json_is_the_librarys_verdict(cli, moderator):
    assert json.loads(cli("check", "you idiot", "--json")[1]) == moderator.check("you idiot").to_dict()


@pytest.mark.parametrize(("text", "code"), [("you idiot", 1), ("good morning", 0)])
def test_fail_on(cli, text, code):
    assert cli("check", text, "--fail-on", "review")[0] == code


def test_a_message_cannot_command_the_terminal(cli):
    output = cli("check", "[bold]hi[/x] \x1b[2J \udc80")[1]
    assert "[bold]hi[/x]" in output
    assert "\x1b" not in output


def test_flags_beat_variables_beat_dotenv_beats_the_file(cli, tmp_path, monkeypatch):
    (tmp_path / "mannerly.toml").write_text('preset = "strict"')
    assert action(cli, SWEARING) != "allow"
    (tmp_path / ".env").write_text("MANNERLY_PRESET=lenient\nOTHER_PROGRAM=1")
    assert action(cli, SWEARING) == "allow"
    monkeypatch.setenv("MANNERLY_PRESET", "Strict")
    assert action(cli, SWEARING) != "allow"
    assert action(cli, SWEARING, "--preset", "balanced") == "allow"


def test_the_file_sets_words_lists_and_thresholds(cli, tmp_path):
    (tmp_path / "blocked.txt").write_text("example.com")
    settings = 'deny_words = ["pineapple"]\nblock_lists = ["blocked.txt"]\n[thresholds]\nobscene = { review = 0.3 }'
    (tmp_path / "mannerly.toml").write_text(settings)
    actions = [action(cli, text) for text in ("pineapple pizza", "see example.com", SWEARING)]
    assert actions == ["remove", "remove", "review"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("preset = ", "mannerly.toml"),
        ('deny_word = ["a"]', "deny_word"),
        ("[thresholds]\nabuse = { review = 80 }", "at most 1"),
        ("[thresholds]\nabuse = { reveiw = 0.8 }", "reveiw"),
        ('block_lists = ["gone.txt"]', "gone.txt"),
        ('model = "nowhere"', "manifest.json"),
    ],
)
def test_bad_settings_are_explained(cli, tmp_path, settings, message):
    (tmp_path / "mannerly.toml").write_text(settings)
    code, _, errors = cli("check", "hello")
    assert code == 2
    assert message in errors


@pytest.mark.extra("server")
def test_a_file_that_cannot_be_written_is_named(cli):
    assert cli("export", "-o", "missing/out.jsonl")[2].endswith("out.jsonl'\n")
