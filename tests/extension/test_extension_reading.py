"""Hiding, revealing and rewriting comments, and holding scam links."""

import pytest

from .browsing import covers, expect
from .samples import INSULT, KIND, MARKUP, RUDE, THREAT, comment, forum, polite_version

APPEND = "(html) => document.querySelector('main').insertAdjacentHTML('beforeend', html)"


def test_abuse_is_hidden_with_its_reason_until_a_click(browser):
    page = browser.visit(forum(KIND, INSULT, THREAT))
    expect(covers(page)).to_contain_text(["Hidden: insults a person", "Hidden: threatens someone"])
    shown = page.inner_text("main")
    assert (KIND in shown, shown.count("Ada"), INSULT in shown, THREAT in shown) == (True, 3, False, False)
    expect(browser.popup(page).locator("#count")).to_have_text("2 comments hidden on this page")

    size = page.locator("main").bounding_box()
    page.get_by_role("button", name="Show").first.click()
    expect(covers(page)).to_have_count(1)
    assert page.locator("main").bounding_box() == size
    assert INSULT in page.inner_text("main")


def test_the_polite_version_stands_in_place_as_text(browser, server):
    rude = f"The page shows {MARKUP} as it is. And {RUDE}"
    polite = polite_version(server, rude)
    assert MARKUP in polite
    page = browser.visit(forum(rude, INSULT + " and " + THREAT))
    treatment = browser.popup(page).get_by_label("Abusive comments")
    treatment.select_option("rewrite")
    try:
        expect(covers(page)).to_contain_text([f"{polite}Rewritten", "Hidden"])
        assert page.locator("img").count() == 0
        page.get_by_role("button", name="Show original").click()
        assert rude in page.inner_text("main")
    finally:
        treatment.select_option("blur")
    expect(covers(page)).to_contain_text(["Hidden", "Hidden"])


def test_it_follows_a_page_that_changes(browser):
    page = browser.visit(f"<main>{comment(INSULT)}</main>")
    expect(covers(page)).to_have_count(1)
    page.evaluate(APPEND, comment(THREAT))
    expect(covers(page)).to_have_count(2)

    # Virtual lists reuse an element, and frameworks throw out children that they did not make.
    first = page.locator(".comment").first
    first.evaluate("(element, text) => (element.lastChild.data = text)", KIND)
    expect(first).to_have_text(KIND, use_inner_text=True)
    page.locator(".comment").last.evaluate("(element, text) => (element.textContent = text)", THREAT)
    expect(covers(page)).to_contain_text(["threatens"])

    page.evaluate("(html) => { history.pushState(0, '', '/next'); document.body.innerHTML = html }", comment(INSULT))
    expect(covers(page)).to_contain_text(["insults"])


def test_only_what_is_near_is_sent_and_only_once(browser):
    texts = [f"Here is remark number {number}." for number in range(300)]
    last = f"{INSULT} at the very end"
    page = browser.visit(forum(THREAT + "!", texts[0], *texts, last))
    expect(covers(page)).to_have_count(1)
    browser.wait_until_sent(texts[1])
    page.get_by_text(texts[-1]).scroll_into_view_if_needed()
    expect(covers(page)).to_have_count(2)

    again = browser.visit(forum(*texts[:5], last), "http://forum.test/other")
    expect(covers(again)).to_have_count(1)
    assert [browser.sent.count(text) for text in (texts[0], texts[150], last)] == [1, 0, 1]


def test_more_than_fits_a_batch_is_judged(browser):
    texts = [*(f"Remark {number}." for number in range(250)), f"{KIND} " * 450 + THREAT, f"{INSULT}, at last"]
    page = browser.visit(f"<style>.comment {{ position: fixed; top: 0 }}</style>{''.join(map(comment, texts))}")
    expect(covers(page)).to_have_count(2)


@pytest.mark.parametrize(
    "layout",
    [
        "<table><tr><td>Ada<td>{abuse}<tr><td>Bo<td>{kind}</table>",
        "<ul><li>{abuse}<ul><li>{kind}</ul><li>Yes</ul>",
        "<div id=chat><p><span class=who>Ada</span><span class=said>{abuse}</span><p>{kind}</div>",
        "<div role=log style='height: 9em; overflow: auto'><a href=/next><div>{abuse}</div></a><p>{kind}</div>",
    ],
)
def test_unknown_forums(browser, layout):
    page = browser.visit(layout.format(abuse=INSULT, kind=KIND))
    expect(covers(page)).to_have_count(1)
    assert (INSULT in page.inner_text("body"), KIND in page.inner_text("body")) == (False, True)
    page.get_by_role("button", name="Show").click()
    assert INSULT in page.inner_text("body")


def test_articles_menus_and_editors_are_not_comments(browser):
    private = ["An article's paragraph", "A menu entry", "A saved draft", "A rich draft"]
    layout = "<main><p>{}<p>More</main><nav><li>{}<li>More</nav>"
    layout += "<div class=comment><textarea>{}</textarea><div contenteditable>{}</div></div>"
    page = browser.visit(layout.format(*private) + comment(f"{INSULT}, I say"))
    expect(covers(page)).to_have_count(1)
    assert not [text for text in browser.sent for words in private if words in text]


def test_comments_in_open_shadow_roots(browser):
    def shadowed(tag, inside):
        return f"<{tag}><template shadowrootmode=open>{inside}</template></{tag}>"

    draft = "A draft in an editor's own part"
    thread = shadowed("x-comment", f"<p>{INSULT}</p>") + f"<main>{comment(KIND)}</main><a href=http://prize.test>Go</a>"
    policy = "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'\">"
    page = browser.visit(
        f"{policy}<div contenteditable>{shadowed('x-part', comment(draft))}</div>{shadowed('x-app', thread)}"
    )
    expect(covers(page)).to_contain_text(["insults"])
    expect(page.locator("p")).to_have_css("visibility", "hidden")
    expect(page.locator("a")).to_have_css("text-decoration-style", "wavy")
    page.locator("main").evaluate("(main, html) => main.insertAdjacentHTML('beforeend', html)", comment(THREAT))
    expect(covers(page)).to_have_count(2)
    page.get_by_role("button", name="Show").last.click()
    expect(covers(page)).to_have_count(1)
    assert draft not in browser.sent
    try:
        browser.turn_off(page)
        expect(covers(page)).to_have_count(0)
    finally:
        browser.turn_on(page)


SITES = {
    "www.reddit.com": "<div slot=comment><p>Well.</p><p>{}</p></div>",
    "www.youtube.com": "<yt-attributed-string id=content-text><span>{}</span></yt-attributed-string>",
    "x.com": "<div data-testid=tweetText><span>{}</span></div>",
    "www.facebook.com": "<div role=article><span lang=en dir=auto><div><div>{}</div></div></span></div>",
    "discord.com": "<div id=message-content-1><h1>Well.</h1><span>{}</span></div>",
}


@pytest.mark.parametrize("host", SITES)
def test_stand_ins_for_known_sites(browser, host):
    page = browser.context.new_page()
    # Browsers insist on HTTPS for these names, so the page is handed over without a connection.
    page.route("**", lambda route: route.fulfill(body=f"Ada {SITES[host].format(INSULT)}", content_type="text/html"))
    page.goto(f"https://{host}/")
    browser.turn_on(page)
    expect(covers(page)).to_contain_text(["insults"])
    assert page.inner_text("body").strip() == "Ada"
    browser.turn_off(page)


def test_a_scam_link_is_held(browser):
    page = browser.visit("<a href=http://prize.test/claim>One</a> <a href=http://localhost/fine>Two</a>")
    page.locator("a[data-mannerly-scam]").click(button="middle")
    expect(page.get_by_role("dialog")).to_contain_text("prize.test is on the block list")
    page.get_by_role("button", name="Stay here").click()
    page.get_by_role("link", name="One").press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    assert "http://prize.test/claim" not in browser.stand_ins.visited

    page.get_by_role("button", name="Open anyway").click()
    expect(page).to_have_url("http://prize.test/claim")
    page.go_back()
    page.get_by_role("link", name="Two").click()
    expect(page).to_have_url("http://localhost/fine")


def test_a_wrapped_link_in_a_scam_comment_is_held(browser):
    page = browser.visit("<p class=comment>Claim it at <a href=http://localhost/short>http://prize.test/claim</a>")
    page.get_by_role("button", name="Show").click()
    page.get_by_role("link").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert "http://localhost/short" not in browser.stand_ins.visited
