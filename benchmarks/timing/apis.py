"""The HTTP APIs, each on a new server."""

import asyncio
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import uvloop
from load import CLIENTS, MANNERLY, analyze, client, request, serving

from timing.pace import paced, timed
from timing.workloads import Feature, Timer

BATCH, BATCH_CLIENTS = 100, 2


def _post(port: int, requests: list[bytes], clients: int = CLIENTS) -> list[dict]:
    shared, bodies = iter(requests), []

    async def send() -> None:
        await asyncio.gather(*(client(port, shared, on_answer=bodies.append) for _ in range(clients)))

    uvloop.run(send())
    return [*map(json.loads, bodies)]


def _native(port: int, feature: Feature, texts: list[str]) -> list:
    path, field = ("/v1/rewrite", "rewrite") if feature is Feature.REWRITING else ("/v1/check", "action")
    return [answer[field] for answer in _post(port, [request(path, {"text": text}) for text in texts])]


def _batched(port: int, _: Feature, texts: list[str]) -> list:
    requests = [request("/v1/batch", {"texts": texts[at : at + BATCH]}) for at in range(0, len(texts), BATCH)]
    return [verdict["action"] for answer in _post(port, requests, BATCH_CLIENTS) for verdict in answer["verdicts"]]


def _perspective(port: int, feature: Feature, texts: list[str]) -> list:
    name = "SPAM" if feature is Feature.SCAMS else "TOXICITY"
    answers = _post(port, [analyze(text, requestedAttributes={name: {}}) for text in texts])
    return [answer["attributeScores"][name]["summaryScore"] for answer in answers]


def _moderations(port: int, _: Feature, texts: list[str]) -> list:
    answers = _post(port, [request("/v1/moderations", {"input": text}) for text in texts])
    return [result["flagged"] for answer in answers for result in answer["results"]]


@contextmanager
def _api(answer: Callable[[int, Feature, list[str]], list], _: Path) -> Iterator[Timer]:
    with serving(*MANNERLY) as port:
        yield lambda workload, seconds: paced(timed(partial(answer, port, workload.feature)), workload, seconds)


native, batched, perspective, moderations = (
    partial(_api, answer) for answer in (_native, _batched, _perspective, _moderations)
)
