"""The hint, from the extension and from a site's own script tag."""

import pytest

from .browsing import expect
from .samples import INSULT, KIND, RUDE, polite_version

# Each keeps the draft in `state`, as its kind of framework does.
EDITORS = {
    # React takes an input event for a change only if the value did not come through the element's own setter.
    "controlled text area": """<textarea id=box></textarea><script>
        const native = Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value");
        let state = "";
        Object.defineProperty(box, "value", { get: native.get, set(text) { native.set.call(box, state = text) } });
        box.oninput = () => state = box.value;
        </script>""",
    "rich-text box": """<div id=box contenteditable></div><script>
        let state = "";
        box.oninput = () => state = box.innerText;
        </script>""",
    "editor with a model": """<div id=box contenteditable></div><script>
        let state = "";
        function write(event, text) {
          event.preventDefault();
          box.textContent = state = (String(getSelection()) === state ? "" : state) + text;
          getSelection().collapse(box, 1);
        }
        box.onbeforeinput = (event) => write(event, event.data);
        box.onpaste = (event) => write(event, event.clipboardData.getData("text/plain"));
        </script>""",
}
FORM = """<form style="margin-top: 15em" onsubmit="event.preventDefault(); document.title = box.value; reset()">
    <input type=email><br><textarea id=box></textarea><br><button>Post</button></form>"""


def hint(page):
    return page.locator("mannerly-hint").get_by_role("status")


def write(page, text, selector="#box"):
    page.focus(selector)
    page.keyboard.insert_text(text)


@pytest.mark.parametrize("kind", EDITORS)
def test_a_draft_is_replaced_and_can_be_brought_back(browser, server, kind):
    polite = polite_version(server, RUDE)
    page = browser.visit(EDITORS[kind])
    write(page, RUDE)
    expect(hint(page)).to_contain_text(polite)
    page.get_by_role("button", name="Use this instead").click()
    page.wait_for_function("(text) => state === text", arg=polite)
    page.get_by_role("button", name="Undo").click()
    page.wait_for_function("(text) => state === text", arg=RUDE)


def test_the_keyboard_can_accept_undo_and_dismiss(browser, server):
    page = browser.visit(FORM)
    write(page, RUDE)
    expect(page.get_by_role("button", name="Use this instead")).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#box")).to_have_value(polite_version(server, RUDE))
    page.keyboard.press("Control+z")
    expect(page.locator("#box")).to_have_value(RUDE)
    expect(hint(page)).to_contain_text("This may hurt")
    page.keyboard.press("Escape")
    expect(hint(page)).to_have_count(0)


def test_keeping_a_draft_ends_the_hint(browser):
    page = browser.visit(FORM)
    write(page, RUDE)
    expect(page.get_by_role("button", name="Use this instead")).to_be_visible()
    page.get_by_role("button", name="Keep mine").click()
    expect(hint(page)).to_have_count(0)
    expect(page.locator("#box")).to_have_value(RUDE)


def test_posting_is_never_blocked(browser):
    page = browser.visit(FORM)
    write(page, INSULT)
    expect(hint(page)).to_contain_text("insults a person")
    page.get_by_role("button", name="Post").click()
    expect(page).to_have_title(INSULT)
    expect(hint(page)).to_have_count(0)


def test_sensitive_fields_are_never_read_and_a_kind_draft_gets_no_hint(browser):
    fields = [
        "<input class=private type=password>",
        "<input class=private type=email>",
        "<textarea class=private autocomplete=cc-number></textarea>",
        "<label>Your recovery phrase <textarea class=private></textarea></label>",
        "<form><input autocomplete=cc-csc><textarea class=private></textarea></form>",
        "<div class=private contenteditable style='-webkit-text-security: disc'></div>",
    ]
    # Only the last field typed in is read, so each has a frame of its own, and all are due before the kind one.
    frames = "".join(f'<iframe srcdoc="{field}"></iframe>' for field in [*fields, "<textarea id=box></textarea>"])
    *private, last = browser.visit(frames).main_frame.child_frames
    for frame in private:
        frame.fill(".private", "4111 hunter2")
    with browser.context.expect_event("response", lambda response: response.url.endswith("/v1/batch")):
        last.fill("#box", f"{KIND} Truly.")
    assert browser.sent[-1] == f"{KIND} Truly."
    assert "4111 hunter2" not in browser.sent
    assert hint(last).count() == 0


def test_one_script_tag_gives_a_site_the_hint(browser, server):
    console = browser.open(server.login_url)
    console.get_by_role("link", name="Extension").click()
    console.get_by_role("button", name="Make a script tag").click()
    tag = console.locator("code.secret").inner_text()
    tag = tag.replace(" defer", " data-within=form defer")
    policy = f"default-src {server.url}; require-trusted-types-for 'script'"
    boxes = "<form><textarea id=box></textarea></form><textarea id=outside></textarea>"
    body = f'<meta http-equiv=content-security-policy content="{policy}">{tag}{boxes}'
    page = browser.visit(body, "http://localhost/own-site")
    write(page, RUDE)
    write(page, KIND, "#outside")
    expect(hint(page)).to_have_css("position", "fixed")
    page.get_by_role("button", name="Use this instead").click()
    expect(page.locator("#box")).to_have_value(polite_version(server, RUDE))
    assert page.evaluate("typeof watchDrafts") == "undefined"
