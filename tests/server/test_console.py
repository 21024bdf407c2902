"""The console in real Chromium."""

import re
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from server_samples import HATE, INSULT, KIND, SCAM, THREAT, post

pytestmark = pytest.mark.extra("server")

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


def expect(target):
    from playwright.sync_api import expect

    return expect(target)


@pytest.fixture
def visit(chromium):
    """Opens an address in a new profile. A script error, or a breach of the content security policy, fails the test."""
    faults = []

    def opened(address, **options):
        page = stack.enter_context(chromium.new_context(**options)).new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.goto(address)
        return page

    with ExitStack() as stack:
        yield opened
    assert not faults


def go(page, title):
    page.get_by_role("navigation").get_by_role("link", name=title).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(title)
    return page


def open_cases(server, *texts, **options):
    post(server.operator, "/v1/batch", {"texts": texts, "case": "always", **options}).raise_for_status()


def test_a_visitor_types_and_sees_the_verdict(server, visit):
    page = visit(server.url)
    page.get_by_label("Message").press_sequentially("🎉🎉 you idiot")
    expect(page.locator(".outcome")).to_contain_text("Remove")
    expect(page.locator("mark")).to_have_text(re.compile("^(you )?idiot$"))
    assert page.get_by_role("meter").count() == 8
    assert int(page.get_by_role("meter", name="Insult").get_attribute("aria-valuenow")) > 80

    page.get_by_label("Message").fill(f"{SCAM} {MARKUP}")
    expect(page.get_by_text("Link imitates discord").last).to_be_visible()
    assert page.locator("main img").count() == 0
    page.get_by_label("Message").fill(KIND)
    expect(page.locator(".outcome")).to_contain_text("Allow")
    expect(page.locator("mark")).to_have_count(0)


def test_the_polite_version_is_one_click_away(server, visit):
    page = visit(server.url)
    page.get_by_label("Message").fill("the fucking build is broken again, you idiot")
    page.get_by_role("button", name="Make it polite").click()
    page.get_by_role("button", name="Use it").click()
    expect(page.locator(".outcome")).to_contain_text("Allow")
    assert "build" in page.get_by_label("Message").input_value()


def test_logging_in_and_out(locked, visit):
    page = visit(locked.url)
    page.get_by_role("button", name="An insult").click()
    expect(page.get_by_text("This server needs a login.")).to_be_visible()
    key = go(page, "Overview").get_by_label("Moderating key")
    key.fill(locked.scoring_key)
    key.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("may only score")
    key.fill(locked.moderating_key)
    key.press("Enter")
    expect(page.get_by_text("Waiting")).to_be_visible()

    page.goto(f"{locked.url}/#token=planted")
    expect(page.get_by_text("This login link")).to_be_visible()
    expect(go(page, "Overview").get_by_text("Waiting")).to_be_visible()
    page.get_by_role("button", name="Log out").click()
    expect(key).to_be_visible()

    page.goto(locked.login_url)
    expect(page.get_by_role("button", name="Log out")).to_be_visible()
    assert locked.token not in page.url


def test_a_moderators_day(start_server, visit):
    server = start_server()
    open_cases(server, SCAM, HATE, THREAT, f"{INSULT} {MARKUP}", author=MARKUP, reference="javascript:alert(1)")
    page = go(visit(server.login_url), "Review queue")
    cases = page.get_by_role("article")
    expect(cases).to_have_count(4)
    expect(cases.first).to_contain_text(f"{INSULT} {MARKUP}")
    assert page.locator("article img, article a").count() == 0
    page.get_by_label("Label").select_option("Scam")
    expect(cases).to_have_text([re.compile("dlscord")])
    page.get_by_label("Label").select_option("All")
    expect(cases).to_have_count(4)

    cases.first.focus()
    for key in "ncjkje":
        page.keyboard.press(key)
    page.get_by_role("dialog").get_by_role("button", name="Erase").click()
    expect(cases).to_have_text([re.compile(HATE)])
    statuses = [case["status"] for case in server.operator.get("/v1/cases").json()["cases"]]
    assert statuses == ["not_abuse", "confirmed", "open", "erased"]

    french = {"comment": {"text": "salut"}, "requestedAttributes": {"TOXICITY": {}}, "languages": ["fr"]}
    server.client.post("/v1alpha1/comments:analyze", json=french)
    expect(go(page, "Overview").locator(".tile strong")).to_have_text(["4", "1", "50%", "1"])
    expect(page.get_by_text("Language: fr")).to_be_visible()
    expect(page.get_by_role("img", name=re.compile("Scam 1"))).to_be_visible()

    open_cases(server, KIND)
    go(page, "Policy").get_by_role("radio", name="Strict").check()
    page.get_by_label("Denied words").fill("lovely")
    expect(page.locator(".scrolling li", has_text=KIND)).to_contain_text("Allow→Remove")
    page.get_by_label("Threat: review from").fill("0.99")
    expect(page.get_by_text("is above the remove threshold")).to_be_visible()
    page.get_by_label("Threat: review from").fill("0.3")
    page.get_by_role("button", name="Save policy").click()
    expect(page.get_by_text("The policy is saved")).to_be_visible()
    saved = server.operator.get("/v1/policy").json()["policy"]
    assert (saved["preset"], saved["deny_words"], saved["thresholds"]["threat"]["review"]) == (
        "strict",
        ["lovely"],
        0.3,
    )

    go(page, "API keys").get_by_label("Name").fill("forum")
    page.get_by_role("button", name="Create key").click()
    forum = server.with_key(page.locator(".suggestion code").inner_text())
    assert (forum.get("/metrics").status_code, forum.get("/v1/cases").status_code) == (200, 403)
    page.get_by_role("button", name="Revoke forum").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("None.")).to_be_visible()
    assert forum.get("/metrics").status_code == 401

    server.stop()
    go(page, "Live check").get_by_label("Message").fill(KIND)
    expect(page.locator(".outcome")).to_contain_text("cannot be reached")


def test_a_dropped_file_is_scanned_and_downloaded(server, visit):
    page = go(visit(server.login_url), "Scan a file")
    rows = "id,said\n" + "".join(f"{n},{INSULT if n % 100 == 0 else 'hello'}\n" for n in range(3_000))
    carry = "rows => { const data = new DataTransfer(); data.items.add(new File([rows], 'chat.csv')); return data }"
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": page.evaluate_handle(carry, rows)})
    expect(page.get_by_text("Pick a column from: 'id', 'said'")).to_be_visible()
    page.get_by_label("Column").fill("said")
    page.get_by_role("button", name="Try again").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the scan").click()
    judged = download.value.path().read_text()
    assert download.value.suggested_filename == "chat-judged.csv"
    assert (judged.count(",remove,"), judged.count(",allow,")) == (30, 2_970)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_page_is_accessible_fits_and_loads_nothing_from_elsewhere(locked, visit, scheme, width):
    from axe_playwright_python.sync_playwright import Axe

    open_cases(locked, INSULT, SCAM, "W" * 300, author="W" * 100)
    page = visit(locked.login_url, color_scheme=scheme, viewport={"width": width, "height": 800})
    expect(page.get_by_role("button", name="Log out")).to_be_visible()
    page.get_by_role("button", name="A scam").click()
    ready = {"Live check": "mark", "Review queue": "article", "Overview": ".plot", "Policy": "table"}
    for title, part in (ready | {"Scan a file": ".drop", "API keys": ".lines", "Extension": "ol"}).items():
        expect(go(page, title).locator(part).first).to_be_visible()
        audit = Axe().run(page)
        assert not audit.violations_count, audit.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= width, title
    loaded = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert {address.startswith(locked.url) for address in loaded} == {True}

    page.get_by_role("button", name="Switch theme").click()
    expect(page.locator("html")).not_to_have_css("color-scheme", re.compile(scheme))
    page.get_by_role("link", name="API reference").click()
    expect(page.get_by_text("/v1/moderations")).to_be_visible()


@pytest.fixture
def other_site(tmp_path):
    """Another port of this machine: the nearest that a foreign page can get."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        Thread(target=site.serve_forever).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def test_another_site_in_the_same_browser_reads_and_changes_nothing(server, locked, visit, other_site):
    page = visit(server.login_url)
    expect(page.get_by_role("button", name="Log out")).to_be_visible()
    page.goto(other_site)
    attempt = "([url, options]) => fetch(url, options).then((answer) => answer.text(), () => 'blocked')"
    before = [server.operator.get(path).json() for path in ("/v1/cases", "/v1/keys")]
    assert page.evaluate(attempt, [f"{server.url}/v1/cases", {"credentials": "include"}]) == "blocked"
    for path, body in {"/v1/check": '{"text": "hi", "case": "always"}', "/v1/keys": '{"name": "mine"}'}.items():
        for options in {}, {"mode": "no-cors", "credentials": "include", "referrerPolicy": "no-referrer"}:
            sent = [server.url + path, {"method": "POST", "body": body, **options}]
            assert page.evaluate(attempt, sent) in ("blocked", "")

    with_key = {
        "method": "POST",
        "body": '{"text": "hi"}',
        "headers": {"Authorization": f"Bearer {locked.scoring_key}"},
    }
    assert '"allow"' in page.evaluate(attempt, [f"{locked.url}/v1/check", with_key])

    field = """<input name='{"case": "always", "text": "' value='"}'>"""
    page.set_content(f'<form method=post enctype=text/plain action="{server.url}/v1/check">{field}</form>')
    page.locator("input").press("Enter")
    expect(page.get_by_text("needs an API key")).to_be_visible()
    assert [server.operator.get(path).json() for path in ("/v1/cases", "/v1/keys")] == before
    assert page.context.cookies() == []
