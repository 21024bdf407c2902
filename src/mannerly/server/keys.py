"""API keys, for those who are logged in."""

from datetime import datetime
from typing import Any

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from mannerly.server.fresh import until_known
from mannerly.server.guards import ModeratingRoute, guarded_router
from mannerly.server.replies import Refusal, Reply
from mannerly.server.service import service_of
from mannerly.store.keys import Key, KeyScope, all_keys, create_key, revoke_key

router = guarded_router(ModeratingRoute, "Keys")


class KeyRequest(BaseModel):
    name: str = Field(min_length=1, max_length=100, examples=["forum"])
    scope: KeyScope = KeyScope.SCORE


class KeyJson(KeyRequest):
    id: str
    created_at: datetime


class NewKey(KeyJson):
    key: str = Field(description="It cannot be shown again.")


class Login(BaseModel):
    name: str
    address: str = Field(description="Where clients reach this server.")
    keyless_scoring: bool = Field(description="True until the first key is created.")


@router.get("/v1/me", response_model=Login, summary="Test a login")
async def me(request: Request) -> Reply:
    service = service_of(request)
    keyless = not (await service.gate.get()).closed
    return Reply({"name": request.user.name, "address": service.address(request), "keyless_scoring": keyless})


@router.get("/v1/keys", response_model=list[KeyJson], summary="List the keys in use")
def list_keys(request: Request) -> Reply:
    return Reply([_as_json(key) for key in all_keys(service_of(request).store) if not key.revoked_at])


@router.post("/v1/keys", response_model=NewKey, status_code=201, summary="Create a key")
async def create(body: KeyRequest, request: Request) -> Reply:
    """From the first key on, every request needs one."""
    key, secret = await run_in_threadpool(create_key, service_of(request).store, body.name, body.scope)
    await until_known()
    return Reply(_as_json(key) | {"key": secret}, 201)


@router.delete("/v1/keys/{key_id}", status_code=204, summary="Revoke a key")
async def revoke(key_id: str, request: Request) -> Response:
    if not await run_in_threadpool(revoke_key, service_of(request).store, key_id):
        raise Refusal(404, "No key in use has that id.")
    await until_known()
    return Response(status_code=204)


def _as_json(key: Key) -> dict[str, Any]:
    return {name: getattr(key, name) for name in KeyJson.model_fields}
