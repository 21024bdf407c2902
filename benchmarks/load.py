"""Starts a server and loads it. The client is bare, since it shares the cores with the server."""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import httpx

MANNERLY = "-m", "mannerly", "serve"
CLIENTS = 32
NO_RATE_LIMIT = 10**9


@contextmanager
def serving(*arguments: str) -> Iterator[int]:
    """The port of `python ARGUMENTS --port PORT`, once it is healthy."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, *arguments, "--port", str(port)]
        environment = {"MANNERLY_DATA_DIR": folder, "MANNERLY_RATE_LIMIT": str(NO_RATE_LIMIT)}
        server = subprocess.Popen(
            command, cwd=Path(__file__).parent, env=os.environ | environment, stdout=subprocess.PIPE
        )
        try:
            while not _is_healthy(port):
                assert server.poll() is None, "The server stopped."
                time.sleep(0.2)
            yield port
        finally:
            server.terminate()
            server.wait()


def _is_healthy(port: int) -> bool:
    try:
        return httpx.get(f"http://127.0.0.1:{port}/healthz", timeout=60, trust_env=False).is_success
    except httpx.ConnectError:
        return False


def request(path: str, body: object) -> bytes:
    content = json.dumps(body)
    head = (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(content)}"
    )
    return f"{head}\r\n\r\n{content}".encode()


def analyze(text: str, **fields: object) -> bytes:
    body = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}, "languages": ["en"], "doNotStore": True}
    return request("/v1alpha1/comments:analyze", body | fields)


async def client(
    port: int,
    requests: Iterator[bytes],
    seconds: float = float("inf"),
    on_answer: Callable[[bytes], object] = lambda _: None,
) -> list[float]:
    """Sends one request after another on one connection, and gives the time that each took."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    times, deadline = [], time.perf_counter() + seconds
    with closing(writer):
        while (started := time.perf_counter()) < deadline and (sent := next(requests, None)):
            writer.write(sent)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            assert head.startswith(b"HTTP/1.1 200"), body
            times.append(time.perf_counter() - started)
            on_answer(body)
    return times
