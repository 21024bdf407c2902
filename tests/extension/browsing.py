"""The packed extension in real Chromium, and stand-in sites on loopback."""

from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit
from zipfile import ZipFile

from serving import chromium_path, playwright, until


def expect(target):
    from playwright.sync_api import expect

    return expect(target)


def covers(page):
    return page.locator("mannerly-cover")


class StandIns(ThreadingHTTPServer):
    """Answers for every host name. `pages` holds bodies by address, and `visited` every address that was asked for."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Answer)
        self.pages, self.visited = {}, []


class _Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        address = f"http://{self.headers['host']}{self.path}"
        self.server.visited.append(address)
        self.send_response(200)
        self.send_header("content-type", "text/html; charset=utf-8")
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(f"<!doctype html>{self.server.pages.get(address, 'A stand-in')}".encode())

    def log_message(self, *_):
        pass


class Browser:
    """`faults` gathers uncaught errors, and `sent` the text that the extension sends to the server."""

    def __init__(self, context, stand_ins):
        self.context, self.stand_ins, self.faults, self.sent = context, stand_ins, [], []
        self.devtools = context.browser.new_browser_cdp_session()
        context.on("weberror", lambda fault: self.faults.append(fault.error))
        context.on("request", self._note)
        self._settings_page = context.pages[0]
        self._settings_page.goto("chrome://extensions")

    def _note(self, request):
        if request.method == "POST" and request.url.endswith("/v1/batch"):
            self.sent += request.post_data_json["texts"]

    def wait_until_sent(self, text):
        # Playwright hears of requests only during a call.
        until(lambda: self._settings_page.title() and text in self.sent)

    def install(self, server, folder):
        """As a user does: one click in the console, then unzip and load."""
        with self.open(server.login_url) as console:
            console.get_by_role("link", name="Extension").click()
            with console.expect_download() as download:
                console.get_by_role("button", name="Download and pair").click()
            with ZipFile(download.value.path()) as archive:
                archive.extractall(folder)
        self.id = self.devtools.send("Extensions.loadUnpacked", {"path": str(folder)})["id"]

    def open(self, address):
        page = self.context.new_page()
        page.goto(address)
        return page

    def visit(self, body, address="http://forum.test/"):
        self.stand_ins.pages[address] = body
        return self.open(address)

    def allow(self, pattern):
        """A test cannot reach the browser's permission prompt, so this gives the answer before it is asked."""
        self._settings_page.evaluate(
            "([id, to]) => chrome.developerPrivate.addHostPermission(id, to)", [self.id, pattern]
        )

    def popup(self, page):
        """Clicks the toolbar button over `page`. Playwright cannot drive the bubble, so a tab shows the same popup."""
        tabs = self.devtools.send("Target.getTargets", {"filter": [{"type": "tab"}]})["targetInfos"]
        [tab] = [tab for tab in tabs if tab["url"] == page.url]
        page.bring_to_front()
        self.devtools.send("Extensions.triggerAction", {"id": self.id, "targetId": tab["targetId"]})
        popup = self.context.new_page()
        page.bring_to_front()
        popup.goto(f"chrome-extension://{self.id}/popup/popup.html")
        expect(popup.locator("#host")).not_to_be_empty()
        return popup

    def turn_on(self, page):
        self.allow(f"*://{urlsplit(page.url).hostname}/*")
        with self.popup(page) as popup:
            popup.get_by_role("switch").check()
            expect(popup.locator("#count")).to_contain_text("hidden on this page")

    def turn_off(self, page):
        with self.popup(page) as popup:
            popup.get_by_role("switch").uncheck()
            expect(popup.locator("#count")).to_have_text("Off on this site")

    def inside(self, script):
        """Runs a script with the extension's own powers."""
        with self.open(f"chrome-extension://{self.id}/manifest.json") as page:
            return page.evaluate(script)

    def access(self):
        """The patterns that the browser allows, and those that scripts are registered for."""
        return self.inside("""async () => [
            (await chrome.permissions.getAll()).origins,
            (await chrome.scripting.getRegisteredContentScripts()).flatMap((script) => script.matches),
        ]""")


@contextmanager
def browsing(profile, **options):
    with StandIns() as stand_ins, playwright() as driver:
        Thread(target=stand_ins.serve_forever, daemon=True).start()
        flags = [
            "--enable-unsafe-extension-debugging",
            # Every name leads to the stand-ins, so nothing can leave this machine.
            "--no-proxy-server",
            f"--host-resolver-rules=MAP * 127.0.0.1:{stand_ins.server_port}, EXCLUDE 127.0.0.1",
        ]
        context = driver.chromium.launch_persistent_context(
            profile,
            executable_path=chromium_path(),
            args=flags,
            ignore_default_args=["--disable-extensions"],
            **options,
        )
        try:
            yield Browser(context, stand_ins)
        finally:
            context.close()
            stand_ins.shutdown()
