"""The document from which Google's client libraries learn where and how to call."""

from functools import cache
from typing import Any

from fastapi import APIRouter, Request
from pydantic.json_schema import models_json_schema

from mannerly.server.perspective import messages
from mannerly.server.replies import Reply
from mannerly.server.service import service_of

router = APIRouter(tags=["Perspective"])

_METHODS: dict[str, tuple[type[messages.Message], type[messages.Message]]] = {
    "analyze": (messages.AnalyzeCommentRequest, messages.AnalyzeCommentResponse),
    "suggestscore": (messages.SuggestCommentScoreRequest, messages.SuggestCommentScoreResponse),
}
_PARAMETERS = {name: {"type": "string", "location": "query"} for name in ("key", "alt", "fields", "quotaUser")} | {
    "prettyPrint": {"type": "boolean", "location": "query"}
}


@router.get("/$discovery/rest", summary="Describe the service to Google's clients")
async def discovery(request: Request) -> Reply:
    """It needs no key, since some clients send none, and it holds nothing private."""
    root = service_of(request).address(request) + "/"
    methods = {
        name: {
            "id": f"commentanalyzer.comments.{name}",
            "path": f"v1alpha1/comments:{name}",
            "httpMethod": "POST",
            "parameters": {},
            "parameterOrder": [],
            "request": {"$ref": question.__name__},
            "response": {"$ref": answer.__name__},
        }
        for name, (question, answer) in _METHODS.items()
    }
    return Reply(
        {
            "kind": "discovery#restDescription",
            "discoveryVersion": "v1",
            "id": "commentanalyzer:v1alpha1",
            "name": "commentanalyzer",
            "version": "v1alpha1",
            "title": "Mannerly's drop-in for Perspective API",
            "protocol": "rest",
            "rootUrl": root,
            "baseUrl": root,
            "servicePath": "",
            "batchPath": "batch",
            "parameters": _PARAMETERS,
            "schemas": _schemas(),
            "resources": {"comments": {"methods": methods}},
        }
    )


@cache
def _schemas() -> dict[str, Any]:
    _, found = models_json_schema(
        [(model, "validation") for pair in _METHODS.values() for model in pair], ref_template="{model}"
    )
    return {name: {"id": name, **_plain(schema)} for name, schema in found["$defs"].items()}


def _plain(schema: Any) -> dict[str, Any]:
    """Discovery's dialect of JSON Schema has no unions, and calls an open value `any`."""
    if not isinstance(schema, dict) or not schema:
        return {"type": "any"}
    if "anyOf" in schema:
        return _plain(schema["anyOf"][0])
    plain = {key: schema[key] for key in ("type", "$ref", "description") if key in schema}
    plain |= {key: _plain(schema[key]) for key in ("items", "additionalProperties") if key in schema}
    if "properties" in schema:
        plain["properties"] = {name: _plain(part) for name, part in schema["properties"].items()}
    return plain
