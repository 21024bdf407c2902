"""Permissions, pairing, family mode, and a server that fails."""

import json
import signal
from io import BytesIO
from zipfile import ZipFile

import pytest

from .browsing import covers, expect
from .samples import INSULT, KIND, THREAT, comment, forum

FORUM_ONLY = [["*://forum.test/*"]] * 2


def packed(response, name):
    return json.loads(ZipFile(BytesIO(response.raise_for_status().content)).read(name))


@pytest.mark.parametrize("target", ["chromium", "firefox"])
def test_downloads(server, target):
    assert server.client.post(f"/v1/extension/{target}").status_code == 401
    pairing = packed(server.operator.post(f"/v1/extension/{target}"), "pairing.json")
    assert pairing["server"] == server.url
    paired = server.with_key(pairing["key"])
    assert paired.post("/v1/check", json={"text": KIND}).is_success
    assert paired.get("/v1/cases").status_code == paired.post(f"/v1/extension/{target}").status_code == 403

    public = server.client.get(f"/extension/mannerly-{target}.zip")
    assert packed(public, "pairing.json") is None
    manifest = packed(public, "manifest.json")
    assert ("scripts" in manifest["background"]) == (target == "firefox")
    assert not {"host_permissions", "content_scripts", "web_accessible_resources"} & set(manifest)


def test_it_is_off_until_turned_on_and_gives_access_back(browser):
    assert browser.access_at_install == [[], []]
    text = f"{INSULT}, stranger"
    page = browser.visit(comment(text), "http://other.test/")
    expect(browser.popup(page).locator("#count")).to_have_text("Off on this site")
    assert browser.access() == FORUM_ONLY
    assert text not in browser.sent

    browser.turn_on(page)
    expect(covers(page)).to_have_count(1)
    browser.turn_off(page)
    expect(page.locator("body")).to_have_text(text, use_inner_text=True)
    assert browser.access() == FORUM_ONLY


def test_a_page_can_neither_read_the_key_nor_send_a_message(browser):
    page = browser.visit(comment(INSULT))
    expect(covers(page)).to_have_count(1)
    reading = "(id) => fetch(`chrome-extension://${id}/pairing.json`).then(() => 'read', () => 'refused')"
    assert page.evaluate(reading, browser.id) == "refused"
    assert page.evaluate("typeof chrome.runtime") == "undefined"
    assert "mk_" not in page.content()


def test_the_preset_reaches_the_server(browser):
    page = browser.visit(forum(INSULT, "this is fucking brilliant, thank you so much"))
    expect(covers(page)).to_have_count(1)
    preset = browser.popup(page).get_by_label("Preset")
    preset.select_option("strict")
    expect(covers(page)).to_have_count(2)
    preset.select_option("")
    expect(covers(page)).to_have_count(1)


def test_a_revoked_key_is_explained_and_a_code_pairs_again(browser, server):
    key = browser.inside("chrome.storage.local.get()")["pairing"]["key"]
    server.operator.delete(f"/v1/keys/{key.split('_')[1]}").raise_for_status()
    console = browser.open(server.login_url)
    console.get_by_role("link", name="Extension").click()
    console.get_by_role("button", name="Make a pairing code").click()
    code = console.locator("code.secret").inner_text()

    page = browser.visit(comment(f"{INSULT}, again"))
    popup = browser.popup(page)
    expect(popup.locator("#trouble")).to_contain_text("does not accept this key")
    popup.locator("#pairing summary").click()
    for typed, problem in {"hello": "not a pairing code", code + "x": "does not accept"}.items():
        submit(popup, "Pair", {"Pairing code": typed})
        expect(popup.get_by_role("alert")).to_contain_text(problem)
    submit(popup, "Pair", {"Pairing code": code})
    expect(popup.get_by_role("status")).to_have_text("Connected")
    expect(covers(page)).to_have_count(1)


def submit(popup, button, fields):
    for label, text in fields.items():
        popup.get_by_label(label, exact=True).fill(text)
    popup.get_by_role("button", name=button, exact=True).click()


def test_family_mode(browser):
    abuse = f"<article aria-labelledby=said><div id=said class=comment>{INSULT}</div></article>"
    page = browser.visit(f"<p>{KIND}</p>{abuse}<a href=http://prize.test/kids>A link</a>", "http://any.test/")
    browser.allow("*://*/*")
    popup = browser.popup(page)
    popup.get_by_text("Family mode Off").click()
    submit(popup, "Lock", {"New PIN": "48151623", "Again": "48151623"})
    expect(popup.get_by_label("Preset")).to_be_disabled()
    expect(popup.get_by_role("switch")).to_be_disabled()
    with pytest.raises(Exception, match="Family mode is on"):
        popup.evaluate("ask('choose', { preset: 'lenient' })")
    assert "48151623" not in json.dumps(browser.inside("chrome.storage.local.get()"))

    page.bring_to_front()
    covers(page).get_by_text("Hidden").click()
    page.evaluate("getSelection().selectAllChildren(document.body)")
    heard = json.dumps(browser.context.new_cdp_session(page).send("Accessibility.getFullAXTree"))
    for got in (page.evaluate("String(getSelection())"), heard):
        assert (KIND in got, "idiot" in got) == (True, False)
    assert not page.evaluate("find('idiot')")
    page.locator("a[data-mannerly-scam]").click()
    expect(page.get_by_role("button")).to_have_text(["Stay here"])

    for pin, problem in [*[("0000", "not the PIN")] * 3, ("48151623", "Too many wrong tries")]:
        submit(popup, "Turn off", {"Your PIN": pin})
        expect(popup.get_by_label("Your PIN")).to_be_empty()
        expect(popup.get_by_role("alert")).to_contain_text(problem)
    browser.inside("""chrome.storage.local.get().then(({ family }) =>
        chrome.storage.local.set({ family: { ...family, lockedUntil: Date.now() } }))""")
    submit(popup, "Turn off", {"Your PIN": "48151623"})
    expect(covers(page)).to_have_count(0)
    assert browser.access()[1] == ["*://forum.test/*"]

    page = browser.visit("")
    browser.turn_off(page)
    assert browser.access() == [[], []]
    browser.turn_on(page)


def test_pages_work_while_the_server_is_slow_or_away(browser, server):
    text = f"{THREAT} while nobody looks"
    reused = browser.visit(comment(INSULT), "http://forum.test/reused")
    expect(covers(reused)).to_have_count(1)
    server.process.send_signal(signal.SIGSTOP)
    try:
        reused.locator(".comment").evaluate("(element) => (element.textContent = 'Never judged')")
        expect(reused.get_by_text("Never judged")).to_be_visible()
        page = browser.visit(f"{comment(text)}<a href=http://localhost/unjudged target=_blank>A link</a>")
        with page.expect_popup():
            page.get_by_role("link").click()
        expect(browser.popup(page).locator("#trouble")).to_contain_text("too slow")
        assert text in page.inner_text("body")
    finally:
        server.process.kill()
    server.process.wait()
    try:
        expect(browser.popup(page).locator("#trouble")).to_contain_text("cannot be reached")
        assert text in page.inner_text("body")
    finally:
        server.start("--port", server.port)
    expect(covers(page)).to_contain_text("threatens")
