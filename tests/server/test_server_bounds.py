"""Each limit in docs/server.md, just under and just over."""

import asyncio
import http.client
import resource
import socket
from contextlib import ExitStack, closing
from copy import copy
from threading import Event
from types import SimpleNamespace

import pytest
from databases import open_store
from limits import call_capped
from server_samples import post
from serving import running

pytestmark = pytest.mark.extra("server")

ANALYZE = "/v1alpha1/comments:analyze"
TOXICITY = {"comment": {"text": "hi"}, "requestedAttributes": {"TOXICITY": {}}}


def posting(path, body_of):
    return lambda server, size: post(server.operator, path, body_of(size)).status_code


def getting(path):
    return lambda server, size: server.operator.get(f"{path}{size}").status_code


def status_of(server, request):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(request.encode())
        return int(connection.recv(100).split()[1])


def body(server, size):
    """In chunks, so that its length is not declared."""
    return server.client.post("/v1/check", content=iter([b'{"text": "hi"}'.ljust(size)])).status_code


def upload(server, size):
    head = f"POST /v1/scan?format=txt HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.token}\r\n"
    return status_of(server, f"{head}Content-Length: {size}\r\nExpect: 100-continue\r\n\r\n")


def headers(server, size):
    head = "GET /healthz HTTP/1.1\r\nHost: localhost\r\nX-Padding: ".ljust(size, "a")
    return status_of(server, head[:-4] + "\r\n\r\n" if size <= 2**19 else head)


def connections(server, count):
    server.client.close()
    server.operator.close()
    with ExitStack() as stack:
        for _ in range(count):
            opened = stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", server.port)))
            opened.request("GET", "/healthz")
            (answer := opened.getresponse()).read()
        return answer.status


# How to try a size, the limit, and the answers at it and one past it.
LIMITS = {
    "body": (body, 2 * 2**20, [200, 413]),
    "file": (upload, 500 * 2**20, [100, 413]),
    "headers": (headers, 2**19, [200, 400]),
    "text": (posting("/v1/check", lambda size: {"text": "a" * size}), 100_000, [200, 413]),
    "batch": (posting("/v1/batch", lambda size: {"texts": ["hi"] * size}), 1_000, [200, 413]),
    "moderations": (posting("/v1/moderations", lambda size: {"input": ["hi"] * size}), 1_000, [200, 413]),
    "object": (posting(ANALYZE, lambda size: TOXICITY | dict.fromkeys(range(size - 2), 0)), 100, [200, 400]),
    "author": (posting("/v1/check", lambda size: {"text": "", "author": "a" * size}), 200, [200, 400]),
    "reference": (posting("/v1/check", lambda size: {"text": "", "reference": "a" * size}), 2_000, [200, 400]),
    "list": (posting("/v1/policy/preview", lambda size: {"allow_words": ["a"] * size}), 10_000, [200, 413]),
    "entry": (posting("/v1/policy/preview", lambda size: {"allow_words": ["a" * size]}), 300, [200, 400]),
    "page": (getting("/v1/cases?limit="), 200, [200, 400]),
    "overview": (getting("/v1/overview?days="), 366, [200, 400]),
    "key's name": (posting("/v1/keys", lambda size: {"name": "a" * size}), 100, [201, 400]),
    "connections": (connections, 2_000, [200, 503]),
}


def try_limits(folder):
    """The server inherits this process's caps."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (4_096, 4_096))
    with running(folder) as server:
        return {name: [ask(server, limit), ask(server, limit + 1)] for name, (ask, limit, _) in LIMITS.items()}


def test_sizes(tmp_path):
    assert call_capped(try_limits, tmp_path) == {name: answers for name, (_, _, answers) in LIMITS.items()}


def test_a_thousand_sentences_get_a_span_each(server):
    def spans(count):
        asked = TOXICITY | {"comment": {"text": "Hi. " * count}, "spanAnnotations": True}
        return len(post(server.client, ANALYZE, asked).json()["attributeScores"]["TOXICITY"]["spanScores"])

    assert (spans(1_000), spans(1_001)) == (1_000, 501)


@pytest.fixture
def service(moderator, tmp_path):
    from mannerly.queueing import CheckQueue
    from mannerly.server.service import Service
    from mannerly.settings import Settings

    with closing(open_store(tmp_path)) as store:
        yield Service(copy(moderator), CheckQueue(), store, Settings(), None)


def test_the_rate(service, monkeypatch):
    from mannerly.server.access import VISITOR
    from mannerly.server.replies import Refusal

    async def scenario():
        [verdict], _ = await service.check(VISITOR, ["a" * 200 * 98])  # 99
        await service.rewrite(VISITOR, "hi", None)  # 50
        await service.open_cases(VISITOR, "api", [("hi", verdict)])  # 50
        await service.check(VISITOR, [""] * 9_800)
        await service.check(VISITOR, ["the 10,000th", "and one that overdraws"])
        with pytest.raises(Refusal, match="5,000 texts a second"):
            await service.check(VISITOR, ["hi"])
        clock.monotonic = lambda: 1
        await service.check(VISITOR, ["hi"])

    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr("mannerly.server.limits.time", clock)
    asyncio.run(scenario())


def test_64_rewrites_may_wait(service):
    from mannerly.errors import OverloadedError
    from mannerly.server.access import VISITOR

    async def scenario():
        rewrites = [asyncio.create_task(service.rewrite(VISITOR, "hi", None)) for _ in range(65)]
        await asyncio.wait(rewrites, timeout=30, return_when=asyncio.FIRST_COMPLETED)
        released.set()
        return [*map(type, await asyncio.gather(*rewrites, return_exceptions=True))]

    released = Event()
    service.base.rewrite = lambda text: released.wait() and text
    answers = asyncio.run(scenario())
    assert (answers.count(str), answers.count(OverloadedError)) == (64, 1)
