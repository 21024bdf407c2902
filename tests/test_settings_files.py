from pathlib import Path

from mannerly.settings import load_settings


def test_files_as_people_save_them(cli):
    Path("mannerly.toml").write_text('preset = "strict"\nmodel = "~/model"\n', "utf-8-sig", newline="\r\n")
    Path(".env").write_text("MANNERLY_RETENTION_DAYS=7\n", "utf-8-sig", newline="\r\n")
    settings = load_settings()
    assert (settings.preset, settings.model, settings.retention_days) == ("strict", Path.home() / "model", 7)
