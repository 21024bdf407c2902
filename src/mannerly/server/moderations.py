"""A drop-in for OpenAI's moderation API."""

import secrets
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from fastapi import Request
from pydantic import BaseModel, BeforeValidator, Field

from mannerly.policy.policy import Policy
from mannerly.server.guards import CrossSiteRoute, guarded_router
from mannerly.server.limits import MAX_BATCH
from mannerly.server.replies import Refusal, Reply
from mannerly.server.service import service_of

router = guarded_router(CrossSiteRoute, "OpenAI")

_ANY_OF = {
    "harassment": ("abuse", "insult", "threat"),
    "harassment/threatening": ("threat",),
    "hate": ("identity_hate",),
    "violence": ("threat",),
}
_ALL_OF = {"hate/threatening": ("identity_hate", "threat")}
_NOT_JUDGED = (
    *("illicit", "illicit/violent", "self-harm", "self-harm/instructions", "self-harm/intent"),
    *("sexual", "sexual/minors", "violence/graphic"),
)
_APPLIED = {name: [] if name in _NOT_JUDGED else ["text"] for name in (*_ANY_OF, *_ALL_OF, *_NOT_JUDGED)}


class Part(BaseModel):
    type: Literal["text", "image_url"]
    text: str | None = None


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


class ModerationRequest(BaseModel):
    input: Annotated[
        list[str | Part],
        Field(max_length=MAX_BATCH, fail_fast=True, examples=["nobody asked, you moron"]),
        BeforeValidator(_listed, json_schema_input_type=str | list[str | Part]),
    ]
    model: str | None = Field(None, description="Any name is accepted.")


class Moderation(BaseModel):
    flagged: bool
    categories: dict[str, bool]
    category_scores: dict[str, float]
    category_applied_input_types: dict[str, list[str]] = Field(description="Empty for a category that is not judged.")


class ModerationResponse(BaseModel):
    id: str
    model: str
    results: list[Moderation]


@router.post("/v1/moderations", response_model=ModerationResponse, summary="Judge texts as OpenAI does")
async def moderations(body: ModerationRequest, request: Request) -> Reply:
    """Harassment, hate and threats are judged. The other categories are always false, with a score of 0."""
    judged = await service_of(request).check(request.user, [*map(_text_of, body.input)])
    scores = judged.scores()
    if any(isinstance(item, Part) for item in body.input):  # Parts make up one message.
        scores = [{label: max(part[label] for part in scores) for label in scores[0]}]
    results = [_result(each, judged.policy) for each in scores]
    return Reply({"id": f"modr-{secrets.token_hex(12)}", "model": "mannerly", "results": results})


def _text_of(item: str | Part) -> str:
    if isinstance(item, str):
        return item
    if item.type == "image_url":
        raise Refusal(400, "This route judges text only. Leave out the image_url parts.", "unsupported_input")
    if item.text is None:
        raise Refusal(400, "input: a text part needs a `text`.")
    return item.text


def _result(scores: Mapping[str, float], policy: Policy) -> dict[str, Any]:
    """A category is true where the server's policy flags the labels behind it."""
    values, flags = dict.fromkeys(_APPLIED, 0.0), dict.fromkeys(_APPLIED, False)
    for categories, pick in (_ANY_OF, max), (_ALL_OF, min):
        for name, labels in categories.items():
            values[name] = pick(scores[label] for label in labels)
            flags[name] = pick(scores[label] >= policy.flag_from[label] for label in labels)
    flags["harassment"] |= any(
        scores[label] >= policy.flag_from[label] for label in policy.own_harms if label != "identity_hate"
    )
    return {
        "flagged": any(flags.values()),
        "categories": flags,
        "category_scores": values,
        "category_applied_input_types": _APPLIED,
    }
