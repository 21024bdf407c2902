"""The real server in a process of its own, and real Chromium. Import the fixtures that you need into a conftest."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from components import lacking

PATIENCE = 90
PYTHON = os.environ.get("SERVER_PYTHON", sys.executable)
"""CI points this at an environment that holds only the installed wheel."""


def until(condition):
    """The first true result of `condition`."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.05)
    return result


class Server:
    """`client` sends no key, and `operator` is logged in. A browser logs in by opening `login_url`."""

    def __init__(self, folder, settings):
        self.folder, self._log = folder, folder / "server.log"
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("MANNERLY_")}
        settings = {"data_dir": folder / "data", **settings}
        self._environment |= {f"MANNERLY_{name.upper()}": str(value) for name, value in settings.items()}

    def start(self, *arguments):
        with self._log.open("w") as log:
            self.process = self._command(subprocess.Popen, "serve", "--port", 0, *arguments, stdout=log, stderr=log)
        until(lambda: "#token=" in self.log or self.process.poll() is not None)
        link = re.search(r"((http://\S+:(\d+))/#token=(\S+))", self.log)
        assert link, self.log
        self.login_url, self.url, self.port, self.token = link[1], link[2], int(link[3]), link[4]
        self.client, self.operator = self.with_key(None), self.with_key(self.token)
        until(self._is_healthy)

    def stop(self):
        """Sends SIGTERM, and gives the exit code."""
        self.process.terminate()
        return self.process.wait(PATIENCE)

    @property
    def log(self):
        return self._log.read_text()

    def with_key(self, key):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=PATIENCE, trust_env=False, verify=False)

    def create_key(self, scope="score", name="test"):
        """From then on, scoring needs a key."""
        return self.operator.post("/v1/keys", json={"name": name, "scope": scope}).raise_for_status().json()["key"]

    def run(self, *arguments):
        """Another command, on the same data."""
        return self._command(subprocess.run, *arguments, capture_output=True, text=True)

    def _command(self, runner, *arguments, **options):
        command = [PYTHON, "-m", "mannerly", *map(str, arguments)]
        return runner(command, cwd=self.folder, env=self._environment, **options)

    def _is_healthy(self):
        assert self.process.poll() is None, self.log
        try:
            return self.client.get("/healthz").is_success
        except httpx.ConnectError:
            return False


@contextmanager
def running(folder, *arguments, **settings):
    """`mannerly serve ARGUMENTS`, with each setting as its MANNERLY_ variable."""
    try:
        import mannerly.server  # noqa: F401
    except ImportError as error:
        lacking(str(error))
    folder.mkdir(parents=True, exist_ok=True)
    server = Server(folder, settings)
    try:
        server.start(*arguments)
        yield server
    finally:
        server.stop()
    assert "Traceback" not in server.log, server.log


@pytest.fixture
def start_server(tmp_path_factory):
    """Starts servers that are this test's own, so it may create keys or stop them."""
    with ExitStack() as stack:
        yield lambda *flags, **more: stack.enter_context(running(tmp_path_factory.mktemp("server"), *flags, **more))


def chromium_path():
    return shutil.which("chromium") or shutil.which("chromium-browser") or lacking("needs chromium on the PATH")


@contextmanager
def playwright():
    """Keep it within one module's tests: while it is open, `asyncio.run` cannot be used."""
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        lacking("needs the dev extra: pip install '.[dev]'")
    expect.set_options(timeout=PATIENCE * 1000 / 3)
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def chromium():
    """A browser. An extension needs a persistent context instead: see `playwright` and `chromium_path`."""
    with playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium_path())
        yield browser
        browser.close()
