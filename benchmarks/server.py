"""The server under load from this process, beside Detoxify's model on the same stack. Run it on an idle machine."""

import asyncio
import random
import time
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path

import numpy as np
import typer
import uvloop
from load import CLIENTS, MANNERLY, analyze, client, request, serving
from report import header, row, test_rows

LONGEST = 20_480


def milliseconds(times: list[float], *percentiles: int) -> list[str]:
    return [f"{1000 * value:,.1f} ms" for value in np.percentile(times, percentiles)]


async def throughput(port: int, requests: Iterable[bytes], seconds: float) -> tuple[float, list[float]]:
    shared, started = cycle(list(requests)), time.perf_counter()
    by_client = await asyncio.gather(*(client(port, shared, seconds) for _ in range(CLIENTS)))
    times = [took for times in by_client for took in times]
    return len(times) / (time.perf_counter() - started), times


async def chat(lines: list[str], seconds: float) -> None:
    results = {}
    with serving("detoxify_server.py") as port:
        for name, path in {"Detoxify": "/single", "Detoxify, batched across requests": "/batched"}.items():
            results[name] = await throughput(port, (request(path, {"text": line}) for line in lines), 2 * seconds)
    routes = {
        "`/v1/check`": (request("/v1/check", {"text": line}) for line in lines),
        "`comments:analyze`": map(analyze, lines),
        "`/v1/moderations`": (request("/v1/moderations", {"input": line}) for line in lines),
    }
    with serving(*MANNERLY) as port:
        for name, requests in routes.items():
            results[f"Mannerly, {name}"] = await throughput(port, requests, seconds)
    fastest_peer = max(rate for name, (rate, _) in results.items() if name.startswith("Detoxify"))
    header(f"{CLIENTS} clients", "Requests a second", "Times the faster Detoxify", "Median", "99th percentile")
    for name, (rate, times) in results.items():
        row(name, f"{rate:,.0f}", f"{rate / fastest_peer:.3g}", *milliseconds(times, 50, 99))


async def long_comments(comments: dict[str, bytes], lines: list[str], seconds: float) -> None:
    header(f"{LONGEST:,} bytes", "First request", "Later, median", "A chat line meanwhile, median", "99th percentile")
    for name, comment in comments.items():
        with serving(*MANNERLY) as port:
            first = await client(port, iter([comment]))
            streams = cycle([comment]), map(analyze, cycle(lines))
            later, short = await asyncio.gather(*(client(port, stream, seconds) for stream in streams))
        row(name, *milliseconds(first, 50), *milliseconds(later, 50), *milliseconds(short, 50, 99))


def longest(texts: Iterable[str]) -> str:
    return "\n".join(texts).encode()[:LONGEST].decode(errors="ignore")


def main(data: Path, seconds: float = 8) -> None:
    """DATA holds the corpora."""
    lines = sorted(set(test_rows(data, "chat/irc")["text"]) - {""})
    random.Random(0).shuffle(lines)
    jigsaw = test_rows(data, "toxicity/jigsaw_test")
    ordinary, abusive = (longest(jigsaw.filter(toxic=toxic)["text"]) for toxic in (0, 1))
    comments = {
        "Ordinary comments, joined": analyze(ordinary),
        "Toxic comments, joined": analyze(abusive),
        "The same, with `spanAnnotations`": analyze(abusive, spanAnnotations=True),
    }
    uvloop.run(chat(lines, seconds))
    uvloop.run(long_comments(comments, lines, seconds / 2))


if __name__ == "__main__":
    typer.run(main)
