"""The console's and the API reference's files, health and metrics."""

from pathlib import Path

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST

from mannerly.server.guards import ScoringRoute, guarded_router
from mannerly.server.metrics import exposition

STATIC = Path(__file__).with_name("static")

public = APIRouter(tags=["Operations"])
router = guarded_router(ScoringRoute, "Operations")


@public.get("/", include_in_schema=False)
async def console() -> FileResponse:
    return FileResponse(STATIC / "index.html")


@public.get("/docs", include_in_schema=False)
async def reference() -> FileResponse:
    return FileResponse(STATIC / "reference.html")


@public.get("/healthz", summary="Answers once the models are warm")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get(
    "/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}}, summary="Prometheus metrics"
)
def metrics() -> Response:
    return Response(exposition(), media_type=CONTENT_TYPE_LATEST)


def mount_files(app: FastAPI) -> None:
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/static", StaticFiles(directory=STATIC))
