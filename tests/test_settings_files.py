from pathlib import Path

import pytest

from mannerly.settings import load_settings


def test_files_as_people_save_them(cli):
    Path("mannerly.toml").write_text('preset = "strict"\nmodel = "~/model"\n', "utf-8-sig", newline="\r\n")
    Path(".env").write_text("MANNERLY_RETENTION_DAYS=7\n", "utf-8-sig", newline="\r\n")
    settings = load_settings()
    assert (settings.preset, settings.model, settings.retention_days) == ("strict", Path.home() / "model", 7)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('deny_word = ["pear"]', 'Did you mean "deny_words"'),
        ("[thresholds]\nobscene = 0.8", "like { review = 0.8 }"),
        ('[thresholds]\ndeny_words = ["pear"]', "above [thresholds]"),
    ],
)
def test_a_slip_in_the_file_is_explained(cli, content, message):
    Path("mannerly.toml").write_text(content)
    code, _, errors = cli("check", "hello")
    assert (code, message in errors) == (2, True)


def test_a_misspelt_variable_is_reported(cli, monkeypatch, caplog):
    Path(".env").write_text("MANNERLY_DATABSE_URL=x\nMANNERLY_THRESHOLDS__SCAM__REVIEW=0.5\nMANNERLY_PORT=80\nMODEL=x")
    monkeypatch.setenv("MANNERLY_DISCORD_TOKEN", "secret")
    load_settings()
    meant = sorted(message.split()[-1] for message in caplog.messages)
    assert meant == ["DISCORD_TOKEN?", "MANNERLY_DATABASE_URL?"]
