import importlib.util
import os
from contextlib import closing

import pytest
from databases import database_url, open_store, postgres  # noqa: F401

# These tests import the extra. In CI its absence is an error.
if not (importlib.util.find_spec("discord") or os.environ.get("CI")):
    collect_ignore_glob = ["test_*"]


@pytest.fixture
def url(tmp_path):
    """A test that overrides this with `database_url` runs on both databases."""
    return f"sqlite:///{tmp_path}/data/mannerly.db"


@pytest.fixture
def scene(moderator, tmp_path, url, caplog):
    from fake_discord import TOKEN
    from scene import Scene

    with closing(open_store(tmp_path, url)) as store:
        scene = Scene(moderator, store, {"data_dir": tmp_path / "data", "database_url": url})
        yield scene
        scene.stop()
        scene.discord.stop()
    assert scene.discord.faults == []
    logged = "\n".join(record.getMessage() for record in caplog.get_records("call"))
    assert not [secret for secret in (TOKEN, "idiot", "prize-drop") if secret in logged]
