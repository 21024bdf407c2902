"""One server and one browser serve this package. Each test leaves the extension on for forum.test, and nowhere else."""

import pytest
from serving import running

from .browsing import browsing


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with running(tmp_path_factory.mktemp("server"), block_domains='["prize.test"]') as started:
        yield started


@pytest.fixture(scope="package")
def installed(server, tmp_path_factory):
    with browsing(tmp_path_factory.mktemp("profile")) as browser:
        browser.install(server, tmp_path_factory.mktemp("unpacked"))
        browser.access_at_install = browser.access()
        with browser.visit("") as page:
            browser.turn_on(page)
        yield browser


@pytest.fixture
def browser(installed):
    """An uncaught error in a page fails the test."""
    before = installed.context.pages
    installed.faults.clear()
    yield installed
    for page in installed.context.pages:
        if page not in before:
            page.close()
    assert not installed.faults
