"""Detoxify's model behind FastAPI and uvicorn, for server.py to measure."""

import asyncio
from typing import Annotated

import typer
import uvicorn
from fastapi import Body, FastAPI
from peers import Detoxify

from mannerly.labels import JIGSAW
from mannerly.queueing import CheckQueue
from mannerly.server.running import configure

Text = Annotated[str, Body(embed=True)]


class Batched(Detoxify):
    def check_many(self, texts: list[str]) -> list[dict[str, float]]:
        return [dict(zip(JIGSAW, scores, strict=True)) for scores in self(texts).tolist()]


def build() -> FastAPI:
    app, model, queue, one_at_a_time = FastAPI(), Batched(), CheckQueue(), asyncio.Lock()

    @app.post("/single")
    async def single(text: Text) -> dict[str, float]:
        async with one_at_a_time:  # PyTorch already uses every core.
            return (await asyncio.to_thread(model.check_many, [text]))[0]

    @app.post("/batched")
    async def batched(text: Text) -> dict[str, float]:
        """It borrows Mannerly's batching across requests."""
        return await queue.check(model, text)

    @app.get("/healthz")
    def health() -> None:
        model(["warm up"])

    return app


def main(port: Annotated[int, typer.Option()]) -> None:
    uvicorn.Server(configure(build, "127.0.0.1", port)).run()


if __name__ == "__main__":
    typer.run(main)
