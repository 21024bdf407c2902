import importlib.util
import os

import pytest
from components import lacking
from hypothesis import settings

from mannerly import Moderator

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")

EXTRAS = {
    "images": "rapidocr",
    "train": "torch",
    "discord": "discord",
    "server": "fastapi",
    "postgres": "psycopg",
    "ray": "ray",
}


def pytest_runtest_setup(item):
    for marker in item.iter_markers("extra"):
        extra = marker.args[0]
        if not importlib.util.find_spec(EXTRAS[extra]):
            lacking(f"needs the {extra} extra: pip install '.[{extra}]'")


@pytest.fixture(scope="session")
def moderator():
    return Moderator()


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, and gives its exit code, output and errors."""
    from mannerly.cli.app import main

    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("MANNERLY_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MANNERLY_DATA_DIR", str(tmp_path / "data"))

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["mannerly", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run
