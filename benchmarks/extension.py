"""The packed extension in Chromium, on pages of 2,000 real comments. Run it on an idle machine."""

import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from statistics import median

import typer
from load import NO_RATE_LIMIT
from report import header, row, test_rows

TESTS = Path(__file__).parents[1] / "tests"
sys.path += [str(TESTS), str(TESTS / "extension")]

COMMENTS, PAGES, SCREENS = 2_000, 5, 10
ON, OFF = "forum.test", "plain.test"
TRACED = ["devtools.timeline", "disabled-by-default-devtools.timeline", "v8.execute"]
SCRIPTS = {"EvaluateScript", "FunctionCall", "RunMicrotasks"}
SETTLED = 2_000
WATCH = """<script>
  const covered = new Map();
  const note = (records) => records.forEach(({ target }) => covered.set(target, performance.now()));
  new MutationObserver(note).observe(document, { subtree: true, attributeFilter: ["data-mannerly-covered"] });
</script>"""
FIRST_SCREEN = """() => {
  const visible = [...document.querySelectorAll("p")].filter((each) => each.getBoundingClientRect().top < innerHeight);
  return {
    texts: visible.map((each) => each.textContent),
    covered: Math.max(0, ...visible.map((each) => covered.get(each) ?? 0)),
    painted: performance.getEntriesByName("first-contentful-paint")[0].startTime,
    origin: performance.timeOrigin,
  };
}"""


def page_of(texts: list[str]) -> str:
    items = "".join(f"<div><b>member{number}</b><p>{escape(text)}</p></div>" for number, text in enumerate(texts))
    return f'{WATCH}<body style="max-width: 50em; margin: auto; font: 15px/1.5 sans-serif"><main>{items}</main>'


def longest_tasks(trace: bytes, address: str) -> dict[str, float]:
    """In milliseconds of the main thread's CPU time. The Long Tasks API would miss an extension's work."""
    events = json.loads(trace)["traceEvents"]
    parsing = next(event for event in events if event["name"] == "ParseHTML" and address in str(event["args"]))
    events = [event for event in events if event["tid"] == parsing["tid"] and "tdur" in event]
    tasks = [event for event in events if event["name"] == "RunTask" and event["ts"] + event["dur"] > parsing["ts"]]
    scripts = [event for event in events if event["name"] in SCRIPTS]

    def in_scripts(task: dict) -> float:
        """A call within a call counts twice, so this is an upper bound."""
        return sum(script["tdur"] for script in scripts if 0 <= script["ts"] - task["ts"] <= task["dur"])

    scrolling = [task for task in tasks if task["ts"] > parsing["ts"] + SETTLED * 1000]
    return {
        "loading": max(task["tdur"] for task in tasks) / 1000,
        "scrolling": max(task["tdur"] for task in scrolling) / 1000,
        "scripts": max(map(in_scripts, tasks)) / 1000,
    }


def measure(browser, texts: list[str], host: str) -> dict[str, float]:
    """For one page, as it is loaded and then scrolled."""
    address, batches = f"http://{host}/", []
    browser.stand_ins.pages[address] = page_of(texts)

    def note(request) -> None:
        if request.url.endswith("/v1/batch"):
            batches.append(request)

    browser.context.on("requestfinished", note)
    with browser.open("about:blank") as page:
        browser.context.browser.start_tracing(page=page, categories=TRACED)
        page.wait_for_timeout(1_000)
        page.goto(address)
        page.wait_for_timeout(SETTLED)
        first = page.evaluate(FIRST_SCREEN)
        # A harmless comment leaves no trace in the page, so its moment is that of the server's answer.
        answered = {
            text: batch.timing["startTime"] + batch.timing["responseEnd"] - first["origin"]
            for batch in batches
            for text in batch.post_data_json["texts"]
        }
        for _ in range(SCREENS):
            page.mouse.wheel(0, page.viewport_size["height"])
            page.wait_for_timeout(200)
        results = longest_tasks(browser.context.browser.stop_tracing(), address)
    browser.context.remove_listener("requestfinished", note)
    judged = max(first["covered"], *(answered[text] for text in first["texts"])) if host == ON else 0
    painted = first["painted"]
    return results | {"painted": painted, "judged": judged, "wait": judged - painted, "sent": len(answered)}


@contextmanager
def paired(folder: Path) -> Iterator[tuple]:
    """A browser whose extension is on for one site, and its server."""
    from browsing import browsing
    from serving import running

    with running(folder / "server", rate_limit=NO_RATE_LIMIT) as server, browsing(folder / "profile") as browser:
        browser.install(server, folder / "unpacked")
        with browser.visit("", f"http://{ON}/") as page:
            browser.turn_on(page)
        yield browser, server


def main(data: Path) -> None:
    """DATA holds the corpora."""
    rows = test_rows(data, "toxicity/jigsaw_test").sample(fraction=1, shuffle=True, seed=0)
    texts = list(dict.fromkeys(" ".join(text.split()) for text in rows["text"]))
    # No comment is on two pages, so nothing comes from the extension's memory.
    pages = [texts[start : start + COMMENTS] for start in range(0, PAGES * COMMENTS, COMMENTS)]
    results = {ON: [], OFF: []}
    with tempfile.TemporaryDirectory() as folder, paired(Path(folder)) as (browser, _):
        for comments in pages:
            for host, measured in results.items():
                measured.append(measure(browser, comments, host))

    def spread(host: str, name: str) -> str:
        values = [result[name] for result in results[host]]
        return f"{median(values):,.0f} ({max(values):,.0f})"

    header(f"Median (most) of {PAGES} pages", "Extension on", "Off")
    row("First paint, ms from navigation", spread(ON, "painted"), spread(OFF, "painted"))
    row("Visible comments judged, ms from navigation", spread(ON, "judged"), "")
    row("Visible comments judged, ms from first paint", spread(ON, "wait"), "")
    row("Most script time in one task, ms", spread(ON, "scripts"), spread(OFF, "scripts"))
    row("Longest task while scrolling, ms", spread(ON, "scrolling"), spread(OFF, "scrolling"))
    row("Longest task of all (the page's first layout), ms", spread(ON, "loading"), spread(OFF, "loading"))
    row("Texts sent before scrolling", spread(ON, "sent"), spread(OFF, "sent"))


if __name__ == "__main__":
    typer.run(main)
