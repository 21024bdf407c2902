"""Mannerly's own scoring API."""

import asyncio
from dataclasses import asdict
from math import inf
from typing import Annotated, Any, Literal

from fastapi import Request
from pydantic import BaseModel, ConfigDict, Field

from mannerly.server.guards import CrossSiteRoute, guarded_router
from mannerly.server.limits import MAX_BATCH, Body, at_most
from mannerly.server.replies import Reply
from mannerly.server.service import service_of
from mannerly.verdict import Action, Finding

router = guarded_router(CrossSiteRoute, "Scoring")

PresetName = Literal["lenient", "balanced", "strict"]


class Options(Body):
    model_config = ConfigDict(extra="forbid")

    preset: PresetName | None = Field(None, description="Replaces the server's preset, for this request.")


class OneText(Options):
    text: str = Field(examples=["nobody asked, you moron"])


class CaseOptions(Options):
    case: Literal["never", "if_flagged", "always"] = Field(
        "never", description="When to store the text as a case for moderators. `always` suits a reader's report."
    )
    author: Annotated[str, at_most(200)] | None = Field(None, description="Kept with the case.")
    reference: Annotated[str, at_most(2_000)] | None = Field(
        None, description="Your id or address for it. Kept with the case."
    )


class Check(CaseOptions, OneText):
    pass


class Batch(CaseOptions):
    texts: list[str] = Field(fail_fast=True, max_length=MAX_BATCH, examples=[["good morning", "you idiot"]])


class VerdictJson(BaseModel):
    action: Action
    scores: dict[str, float]
    findings: list[Finding] = Field(description="Offsets count code points.")
    notes: list[str] = []


class Checked(VerdictJson):
    case_id: int | None = Field(None, description="Present if a case was opened.")


class CheckedBatch(BaseModel):
    verdicts: list[Checked]


class Explained(VerdictJson):
    links: list[Finding] = Field(description="Every link, the harmless ones too.")
    flag_from: dict[str, float] = Field(description="The least score at which the policy flags each label.")


class Rewritten(BaseModel):
    rewrite: str | None = Field(description="Unchanged if it is polite already. Null if nothing polite is left to say.")


@router.post("/v1/check", response_model=Checked, summary="Judge one text")
async def check(body: Check, request: Request) -> Reply:
    return Reply((await _checked(request, [body.text], body))[0])


@router.post("/v1/batch", response_model=CheckedBatch, summary="Judge many texts, in order")
async def batch(body: Batch, request: Request) -> Reply:
    return Reply({"verdicts": await _checked(request, body.texts, body)})


@router.post("/v1/rewrite", response_model=Rewritten, summary="Say it politely")
async def rewrite(body: OneText, request: Request) -> Reply:
    return Reply({"rewrite": await service_of(request).rewrite(request.user, body.text, body.preset)})


@router.post("/v1/explain", response_model=Explained, summary="Judge one text, and show the thresholds and links")
async def explain(body: OneText, request: Request) -> Reply:
    service = service_of(request)
    [verdict], policy = await service.check(request.user, [body.text], body.preset)
    links = await asyncio.to_thread((await service.moderator()).link_risks, body.text)
    flag_from = {label: least for label, least in policy.flag_from.items() if least < inf}
    return Reply(verdict.to_dict() | {"links": [*map(asdict, links)], "flag_from": flag_from})


async def _checked(request: Request, texts: list[str], options: CaseOptions) -> list[dict[str, Any]]:
    service = service_of(request)
    verdicts, _ = await service.check(request.user, texts, options.preset)
    answers = [verdict.to_dict() for verdict in verdicts]
    if options.case != "never":
        rows = [row for row, verdict in enumerate(verdicts) if verdict.flagged or options.case == "always"]
        judged = [(texts[row], verdicts[row]) for row in rows]
        cases = await service.open_cases(request.user, "api", judged, options.author, reference=options.reference)
        for row, case in zip(rows, cases, strict=True):
            answers[row]["case_id"] = case.id
    return answers
