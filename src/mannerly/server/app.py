"""The application."""

from importlib.metadata import version

from fastapi import FastAPI

from mannerly.moderator import Moderator
from mannerly.queueing import CheckQueue
from mannerly.server import cases, extension, keys, moderations, pages, policies, scans, scoring
from mannerly.server.chores import lifespan
from mannerly.server.middleware import Envelope
from mannerly.server.perspective import comments, discovery
from mannerly.server.replies import answer_errors
from mannerly.server.service import Service
from mannerly.settings import Settings
from mannerly.store import Store

# Routes are tried in order, so the busiest come first.
ROUTERS = [
    scoring.router,
    comments.router,
    moderations.router,
    discovery.router,
    cases.router,
    policies.router,
    scans.router,
    keys.router,
    extension.router,
    extension.public,
    pages.router,
    pages.public,
]


def create_app(
    moderator: Moderator, queue: CheckQueue, store: Store, settings: Settings, login_token: str | None = None
) -> FastAPI:
    """`login_token` logs in whoever shows it on a request straight from this machine. The caller closes the store."""
    app = FastAPI(
        title="Mannerly",
        version=version("mannerly"),
        description="Send a key as `Authorization: Bearer KEY`. Until one is created, this machine may score without.",
        lifespan=lifespan,
        docs_url=None,  # FastAPI's own pages load from a CDN.
        redoc_url=None,
        redirect_slashes=False,
        # Traces would carry the query, and with it Perspective's keys.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = Service(moderator, queue, store, settings, login_token)
    app.add_middleware(Envelope)
    answer_errors(app)
    for router in ROUTERS:
        app.include_router(router)
    pages.mount_files(app)
    app.openapi()["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return app
