"""Routers whose routes check the caller, and the size of the body, before they read any of it."""

from collections.abc import Callable, Coroutine
from typing import Any, get_type_hints

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.types import Receive, Scope, Send

from mannerly.server.limits import MAX_BODY, MAX_UPLOAD, limited
from mannerly.server.middleware import SHARED
from mannerly.server.replies import PROBLEMS, Reply
from mannerly.store.keys import KeyScope

_PREFLIGHT = {
    "Access-Control-Allow-Methods": "POST",
    "Access-Control-Allow-Headers": "*, authorization",
    "Access-Control-Allow-Private-Network": "true",
    "Access-Control-Max-Age": "7200",
}


class ModeratingRoute(APIRoute):
    needs = KeyScope.MODERATE
    max_body = MAX_BODY
    cross_site = False
    """Whether other sites' pages may call it with a created key."""

    def __init__(self, *arguments: Any, openapi_extra: dict[str, Any] | None = None, **options: Any) -> None:
        secured = {"security": [{"key": []}], **(openapi_extra or {})}
        super().__init__(*arguments, openapi_extra=secured, **options)

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        gate = await scope["app"].state.service.gate.get()
        if scope["method"] == "OPTIONS" and self.cross_site and gate.keys:
            # A preflight cannot carry the key. It only lets the browser send the request, which is judged in turn.
            scope[SHARED] = True
            return await Response(status_code=204, headers=_PREFLIGHT)(scope, receive, send)
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        scope["user"] = caller = gate.admit(scope, headers, self.needs)
        if self.cross_site and caller.key_id:
            scope[SHARED] = True
        if headers.get("content-type") != "application/json":
            # Many scripts written for Perspective name no type, or the wrong one.
            scope["headers"] = [(b"content-type", b"application/json"), *scope["headers"]]
        return await super().handle(scope, limited(receive, headers.get("content-length", ""), self.max_body), send)


class UploadRoute(ModeratingRoute):
    max_body = MAX_UPLOAD


class ScoringRoute(ModeratingRoute):
    needs = KeyScope.SCORE


class CrossSiteRoute(ScoringRoute):
    cross_site = True

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        """These busy routes take a body and the request, so a valid call can skip FastAPI's costly dependencies."""
        general, model = super().get_route_handler(), get_type_hints(self.endpoint)["body"]

        async def handler(request: Request) -> Response:
            try:
                body = model.model_validate(await request.json())
            except (ValueError, RecursionError):
                return await general(request)  # It words the error.
            reply: Response = await self.endpoint(body, request)
            return reply

        return handler


def guarded_router(route_class: type[ModeratingRoute], tag: str) -> APIRouter:
    return APIRouter(route_class=route_class, tags=[tag], responses=PROBLEMS, default_response_class=Reply)
