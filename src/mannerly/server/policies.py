"""A community's policy, and what a change to it would have done."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field, field_validator

from mannerly.links.lists import parse_entry
from mannerly.moderator import MAX_CHARACTERS
from mannerly.server.cases import CaseJson, as_json
from mannerly.server.fresh import until_known
from mannerly.server.guards import ModeratingRoute, guarded_router
from mannerly.server.limits import Body
from mannerly.server.replies import Refusal, Reply
from mannerly.server.scoring import PresetName
from mannerly.server.service import API, Service, service_of
from mannerly.verdict import Action

router = guarded_router(ModeratingRoute, "Policy")

_PREVIEWED = 200
Community = Annotated[str, Query(description="`api`, or a Discord server's id.")]
Entries = Annotated[list[Annotated[str, Field(max_length=300)]], Field(fail_fast=True, max_length=10_000)]


class Levels(Body):
    model_config = ConfigDict(extra="forbid")

    review: float | None = Field(None, gt=0, le=1)
    remove: float | None = Field(None, gt=0, le=1)


class OwnPolicy(Body):
    """It lies over the server's settings: the preset and thresholds replace theirs, and the lists add to theirs."""

    model_config = ConfigDict(extra="forbid")

    preset: PresetName | None = None
    thresholds: dict[str, Levels] = Field(default_factory=dict)
    allow_words: Entries = Field(default_factory=list)
    deny_words: Entries = Field(default_factory=list)
    allow_domains: Entries = Field(default_factory=list)
    block_domains: Entries = Field(default_factory=list)

    @field_validator("allow_domains", "block_domains")
    @classmethod
    def _are_domains(cls, entries: list[str]) -> list[str]:
        """A policy skips a bad entry, which suits a published list. Someone who typed one should be told."""
        for entry in entries:
            if not parse_entry(entry):
                raise ValueError(f"{entry!r} is not a domain")
        return entries


class PolicyJson(BaseModel):
    policy: OwnPolicy
    default_preset: str
    presets: dict[str, dict[str, Levels]] = Field(description="With the thresholds of the server's settings.")


class Change(BaseModel):
    case: CaseJson
    before: Action
    after: Action


class Preview(BaseModel):
    checked: int
    changes: list[Change]


@router.get("/v1/policy", response_model=PolicyJson, summary="Read the policy")
async def read_policy(request: Request, community: Community = API) -> Reply:
    service = service_of(request)
    return _described(service, await _settings(service, community))


@router.put("/v1/policy", response_model=PolicyJson, summary="Replace the policy")
async def save_policy(body: OwnPolicy, request: Request, community: Community = API) -> Reply:
    service = service_of(request)
    await _settings(service, community)
    saved = await run_in_threadpool(service.communities.change, community, body.model_dump())
    await until_known()
    return _described(service, saved)


@router.post("/v1/policy/preview", response_model=Preview, summary="Try a policy on recent cases")
async def preview(body: OwnPolicy, request: Request, community: Community = API) -> Reply:
    """The texts of the last 200 cases are judged under the saved policy and under this one. Nothing is changed."""
    service = service_of(request)
    documents = await _settings(service, community), body.model_dump()
    moderators = [await run_in_threadpool(service.communities.moderator, document) for document in documents]
    cases = [case for case in await run_in_threadpool(service.store.cases, community, limit=_PREVIEWED) if case.text]
    texts = [(case.text or "")[:MAX_CHARACTERS] for case in cases]
    before, after = [await service.queue.check_many(moderator, texts) for moderator in moderators]
    changes = [
        {"case": as_json(case), "before": old.action, "after": new.action}
        for case, old, new in zip(cases, before, after, strict=True)
        if old.action is not new.action
    ]
    return Reply({"checked": len(cases), "changes": changes})


async def _settings(service: Service, community: str) -> dict[str, Any]:
    if community != API and community not in await run_in_threadpool(service.store.communities):
        raise Refusal(404, "There is no such community. /v1/communities lists them.")
    return await run_in_threadpool(service.store.settings, community)


def _described(service: Service, settings: dict[str, Any]) -> Reply:
    base = service.base.policy
    own = {name: settings.get(name) or default for name, default in OwnPolicy().model_dump().items()}
    presets = {
        name: {label: asdict(levels) for label, levels in {**preset, **base.thresholds}.items()}
        for name, preset in base.presets.items()
    }
    return Reply({"policy": own, "default_preset": base.preset, "presets": presets})
