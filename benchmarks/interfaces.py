"""Every feature through every interface, beside Detoxify, in one run. Run it on an idle Linux machine."""

import sys
import tempfile
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from report import header, row
from timing import apis, bot, browser, local
from timing.workloads import Feature, Timer, Workload, workloads

from mannerly.models.network import cores

TEXT = {Feature.TOXICITY, Feature.SCAMS}
LIBRARY, PEER = "library", "detoxify"


class Interface(NamedTuple):
    title: str
    features: Collection[Feature]
    start: Callable[[Path], AbstractContextManager[Timer]]


INTERFACES = {
    LIBRARY: Interface("Library", Feature, local.library),
    PEER: Interface("Detoxify", {Feature.TOXICITY}, local.detoxify),
    "scan": Interface("`scan`", {*TEXT, Feature.REWRITING}, local.scan),
    "api": Interface("API", {*TEXT, Feature.REWRITING}, apis.native),
    "batch": Interface("API, batches", TEXT, apis.batched),
    "perspective": Interface("Perspective", TEXT, apis.perspective),
    "openai": Interface("OpenAI", {Feature.TOXICITY}, apis.moderations),
    "bot": Interface("Bot", Feature, bot.bot),
    "extension": Interface("Extension", {*TEXT, Feature.REWRITING}, browser.extension),
}
METHOD = f"""
A cell is items a second on {cores()} cores, and a dash is a feature that is not offered. Detoxify's brackets give the \
library's speed as a multiple of its own. `scan` is timed without its start-up. API, Perspective and OpenAI have \
{apis.CLIENTS} clients that send one text to a request; batches have {apis.BATCH_CLIENTS} that send {apis.BATCH}. The \
server's rate limit is lifted. The bot's time includes storing its cases. The extension has every comment in view at \
once, and nothing is painted. Clients, the simulated Discord and Chromium share the cores."""


def measure(interface: Interface, rows: list[Workload], seconds: float) -> dict[str, float]:
    """Each interface starts anew, so no cache has seen a text before."""
    rates = {}
    with tempfile.TemporaryDirectory() as folder, interface.start(Path(folder)) as timer:
        for workload in rows:
            if workload.feature in interface.features:
                rates[title(workload)] = rate = timer(workload, seconds)
                print(f"{interface.title}, {title(workload)}: {figure(rate)}", file=sys.stderr)
    return rates


def title(workload: Workload) -> str:
    return f"{workload.feature}: {workload.name}"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def show(rates: dict[str, dict[str, float]], rows: list[Workload]) -> None:
    def cell(name: str, job: str) -> str:
        if not (rate := rates[name].get(job)):
            return "-"
        return f"{figure(rate)} ({figure(ours[job] / rate)}x)" if name == PEER else figure(rate)

    ours = rates[LIBRARY]
    header("Items a second", *(INTERFACES[name].title for name in rates))
    for job in map(title, rows):
        row(job, *(cell(name, job) for name in rates))
    print(METHOD)
    gaps = [
        (rate / ours[job], name, job) for name in rates.keys() - {LIBRARY, PEER} for job, rate in rates[name].items()
    ]
    header("The worst gaps", "Items a second", "The library's", "Share")
    for share, name, job in sorted(gaps)[:3]:
        row(f"{INTERFACES[name].title}, {job}", figure(rates[name][job]), figure(ours[job]), f"{share:.0%}")


def main(
    data: Path,
    seconds: Annotated[float, typer.Option(min=0.1, max=30, help="How long a cell is timed, if its rows last.")] = 3,
    only: Annotated[list[str] | None, typer.Option(help=f"Beside the library: {', '.join([*INTERFACES][1:])}.")] = None,
) -> None:
    """DATA holds the corpora."""
    if unknown := {*(only or ())} - INTERFACES.keys():
        raise typer.BadParameter(f"There is no interface {', '.join(unknown)}.")
    rows = workloads(data)
    rates = {LIBRARY: measure(INTERFACES[LIBRARY], rows, seconds)}
    # `scan` cannot be stopped on time, so the others get just as much as the library can do in it.
    rows = [one._replace(items=one.items[: 1 + int(rates[LIBRARY][title(one)] * seconds)]) for one in rows]
    for name, interface in INTERFACES.items():
        if name != LIBRARY and name in (only or INTERFACES):
            rates[name] = measure(interface, rows, seconds)
    show(rates, rows)


if __name__ == "__main__":
    typer.run(main)
