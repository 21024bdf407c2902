"""The review queue, and the counts behind the overview."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any

from fastapi import Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from mannerly.server.chores import save_skips
from mannerly.server.fresh import until_known
from mannerly.server.guards import ModeratingRoute, guarded_router
from mannerly.server.replies import Refusal, Reply
from mannerly.server.scoring import VerdictJson
from mannerly.server.service import service_of
from mannerly.store import Case, Decision, Status
from mannerly.store.overview import Overview, overview
from mannerly.verdict import Action

router = guarded_router(ModeratingRoute, "Cases")

Community = Annotated[str | None, Query(description="`api`, or a Discord server's id. All of them if left out.")]


class CaseJson(BaseModel):
    id: int
    community: str
    source: str
    status: Status
    label: str
    verdict: VerdictJson
    created_at: datetime
    text: str | None = Field(description="Null once it is erased.")
    author_name: str | None
    details: dict[str, Any]
    decided_at: datetime | None
    decided_by: str | None


class CasePage(BaseModel):
    cases: list[CaseJson]
    before: int | None = Field(description="Pass it back for the next page. Null on the last one.")


class Deciding(BaseModel):
    decision: Decision


@router.get("/v1/cases", response_model=CasePage, summary="List cases, newest first")
def list_cases(
    request: Request,
    community: Community = None,
    status: Status | None = None,
    label: str | None = None,
    action: Action | None = None,
    source: str | None = None,
    author: str | None = None,
    before: int | None = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Reply:
    found = service_of(request).store.cases(
        community,
        status=status,
        label=label,
        action=action,
        source=source,
        author=author,
        before=before,
        limit=limit + 1,
    )
    return Reply({"cases": [*map(as_json, found[:limit])], "before": found[limit - 1].id if found[limit:] else None})


@router.get("/v1/cases/{case_id}", response_model=CaseJson, summary="Read one case")
def read_case(case_id: int, request: Request) -> Reply:
    return _found(service_of(request).store.case(None, case_id))


@router.post("/v1/cases/{case_id}/decision", response_model=CaseJson, summary="Confirm, clear or erase a case")
async def decide(case_id: int, body: Deciding, request: Request) -> Reply:
    """A later decision replaces an earlier one. Erasing cannot be undone."""
    store = service_of(request).store
    answer = _found(await run_in_threadpool(store.decide, None, case_id, body.decision, request.user.name))
    await until_known()
    return answer


@router.get("/v1/communities", summary="List the communities that have cases or settings")
def communities(request: Request) -> list[str]:
    return service_of(request).store.communities()


@router.get("/v1/overview", response_model=Overview, summary="Count cases, decisions and unmoderated requests")
async def read_overview(
    request: Request, community: Community = None, days: Annotated[int, Query(ge=1, le=366)] = 30
) -> Reply:
    service = service_of(request)
    await save_skips(service)
    return Reply(asdict(await run_in_threadpool(overview, service.store, community, days)))


def as_json(case: Case) -> dict[str, Any]:
    return {name: getattr(case, name) for name in CaseJson.model_fields} | {"verdict": case.verdict.to_dict()}


def _found(case: Case | None) -> Reply:
    if case is None:
        raise Refusal(404, "There is no such case. It may have expired.")
    return Reply(as_json(case))
