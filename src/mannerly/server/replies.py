"""JSON answers, and errors in the shape that each API's clients read."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from mannerly.errors import MannerlyError, ModelError, OverloadedError, StoreError, TextTooLongError

_ENCODER = json.JSONEncoder(separators=(",", ":"), default=lambda moment: moment.isoformat())
_STATUS_OF = {TextTooLongError: 413, OverloadedError: 429, StoreError: 503, ModelError: 503}
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error", 503: "server_error"}
_GOOGLE_STATUSES = {403: "PERMISSION_DENIED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}
_GOOGLE_BAD_KEY = {
    "@type": "type.googleapis.com/google.rpc.ErrorInfo",
    "reason": "API_KEY_INVALID",
    "domain": "googleapis.com",
    "metadata": {"service": "commentanalyzer.googleapis.com"},
}


class Reply(JSONResponse):
    """Written as ASCII, because a text may hold lone surrogates, which UTF-8 cannot."""

    def render(self, content: Any) -> bytes:
        return _ENCODER.encode(content).encode()


class Refusal(HTTPException):
    """`code` is for programs. `details` are Google's, and only Perspective's routes show them."""

    def __init__(self, status: int, message: str, code: str | None = None, details: Sequence[object] = ()) -> None:
        headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
        super().__init__(status, message, headers.get(status))
        self.code, self.details = code, details


class Fault(BaseModel):
    message: str
    code: str | int | None


class Problem(BaseModel):
    error: Fault


PROBLEMS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem, "description": "The request was refused."}}


def answer_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, MannerlyError, ClientDisconnect):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> Reply:
    refusal = _as_refusal(error)
    headers = error.headers if isinstance(error, HTTPException) else refusal.headers
    if request.scope["path"].startswith(("/v1alpha1/", "/$discovery/")):
        return _as_google(refusal, headers)
    kind = _TYPES.get(refusal.status_code, "invalid_request_error")
    fault = {"message": refusal.detail, "type": kind, "param": None, "code": refusal.code}
    return Reply({"error": fault}, refusal.status_code, headers)


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        unreadable = error.__cause__ and "The body is not JSON in UTF-8, or it is nested too deeply."
        return Refusal(error.status_code, unreadable or error.detail)
    if isinstance(error, RequestValidationError):
        # The input is left out: it may be huge, or private.
        fault = error.errors()[0]
        if fault["type"] == "json_invalid":
            return Refusal(400, f"The body is not JSON: {fault['ctx']['error']} (character {fault['loc'][1]}).")
        place = ".".join(str(part)[:50] for part in fault["loc"][1:] or fault["loc"])
        return Refusal(
            413 if fault["type"] == "too_long" else 400, f"{place}: {fault['msg'].removeprefix('Value error, ')}"
        )
    return Refusal(next((status for kind, status in _STATUS_OF.items() if isinstance(error, kind)), 400), str(error))


def _as_google(refusal: Refusal, headers: Mapping[str, str] | None) -> Reply:
    if refusal.code == "invalid_api_key":
        refusal = Refusal(400, "API key not valid. Please pass a valid API key.", details=[_GOOGLE_BAD_KEY])
    status = 403 if refusal.status_code == 401 else refusal.status_code
    fault = {"code": status, "message": refusal.detail, "status": _GOOGLE_STATUSES.get(status, "INVALID_ARGUMENT")}
    # Google's client takes a WWW-Authenticate header for a demand that it must meet.
    headers = None if "WWW-Authenticate" in (headers or ()) else headers
    return Reply({"error": fault | ({"details": refusal.details} if refusal.details else {})}, status, headers)
