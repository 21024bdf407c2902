import pytest
from databases import postgres  # noqa: F401
from serving import chromium, running, start_server  # noqa: F401


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """With no configuration. Tests that share it create no key and change no policy."""
    with running(tmp_path_factory.mktemp("server")) as started:
        yield started


@pytest.fixture(scope="session")
def locked(tmp_path_factory):
    """One that has a key of each scope."""
    with running(tmp_path_factory.mktemp("locked")) as started:
        started.scoring_key, started.moderating_key = started.create_key("score"), started.create_key("moderate", "Ada")
        yield started
