"""The extension in Chromium, from comments entering a page until each is judged and each flagged one is covered."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from extension import ON, paired
from prometheus_client.parser import text_string_to_metric_families

from timing.pace import paced
from timing.workloads import Feature, Timer, Workload

# The extension judges only what is near the screen, so all comments lie there, with no height and nothing to paint.
_PAGE = "<style>p { margin: 0; content-visibility: hidden }</style><main></main>"
# They are only ever text, so the browser does not see an address as one to look up or fetch.
_ADD = """(texts) => document.querySelector("main").replaceChildren(
  ...texts.map((innerText) => Object.assign(document.createElement("p"), { className: "comment", innerText })),
)"""
_COVERED = "(count) => document.querySelectorAll('[data-mannerly-covered]').length === count"
_PATIENCE_MS = 90_000


def _checked(server) -> Counter[str]:
    """How many texts the server has checked, by action."""
    families = text_string_to_metric_families(server.operator.get("/metrics").raise_for_status().text)
    samples = (sample for family in families for sample in family.samples if sample.name == "mannerly_texts_total")
    return Counter({sample.labels["action"]: int(sample.value) for sample in samples})


@contextmanager
def extension(folder: Path) -> Iterator[Timer]:
    def work(texts: list[str], route: str) -> float:
        waiting, before = len(texts), _checked(server)

        def is_last(response) -> bool:
            nonlocal waiting
            if response.request.method == "POST" and response.url.endswith(route) and response.ok:
                waiting -= len(response.request.post_data_json.get("texts", ["one"]))
            return not (response.ok and waiting > 0)

        started = time.perf_counter()
        with browser.context.expect_event("response", is_last, timeout=_PATIENCE_MS) as last:
            page.evaluate(_ADD, texts)
        assert last.value.ok, f"The server answered {last.value.status}."
        checked = _checked(server) - before
        page.wait_for_function(_COVERED, arg=checked.total() - checked["allow"], timeout=_PATIENCE_MS)
        took = time.perf_counter() - started
        assert checked.total() == len(texts), f"{len(texts)} comments got {checked.total()} verdicts."
        assert not browser.faults, browser.faults
        return took

    def rate(workload: Workload, seconds: float) -> float:
        nonlocal page
        route, treatment = (
            ("/v1/rewrite", "rewrite") if workload.feature is Feature.REWRITING else ("/v1/batch", "blur")
        )
        with browser.visit("", f"http://{ON}/") as blank, browser.popup(blank) as popup:
            popup.get_by_label("Abusive comments").select_option(treatment)
            popup.wait_for_timeout(300)
        with browser.visit(_PAGE, f"http://{ON}/") as page:
            return paced(lambda texts: work(texts, route), workload, seconds)

    page = None
    with paired(folder) as (browser, server):
        yield rate
