"""The browser extension as a download, and its hint as one script for site owners. The files are in `browser/`."""

import json
import re
from io import BytesIO
from pathlib import Path
from typing import Any, Literal
from zipfile import ZIP_DEFLATED, ZipFile

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from mannerly.server.fresh import until_known
from mannerly.server.guards import ModeratingRoute, guarded_router
from mannerly.server.service import service_of
from mannerly.store.keys import KeyScope, create_key

Browser = Literal["chromium", "firefox"]

SOURCE = Path(__file__).with_name("browser")
_HINT_FILES = ("client.js", "page/parts.js", "page/editors.js", "page/hint.js", "page/drafts.js", "embed.js")
# Each browser warns of the other's keys.
_MANIFEST_KEYS: dict[Browser, dict[str, Any]] = {
    "chromium": {"minimum_chrome_version": "140"},
    "firefox": {
        "background": {"scripts": ["background/main.js"], "type": "module"},
        "browser_specific_settings": {
            "gecko": {
                "id": "{6f1d0c52-8a3e-4b7f-9c41-2e5a7d90b3c8}",
                "strict_min_version": "142.0",
                "data_collection_permissions": {"required": ["websiteContent", "personalCommunications"]},
            }
        },
    },
}

public = APIRouter(include_in_schema=False)
router = guarded_router(ModeratingRoute, "Extension")


@router.post("/v1/extension/{browser}", include_in_schema=False)
async def paired(browser: Browser, request: Request) -> Response:
    """The pairing travels inside the download, so no page ever has a channel to the extension."""
    service = service_of(request)
    _, key = await run_in_threadpool(create_key, service.store, f"Extension for {browser.title()}", KeyScope.SCORE)
    await until_known()
    return await run_in_threadpool(_packed, browser, {"server": service.address(request), "key": key})


@public.get("/extension/mannerly-{browser}.zip")
def unpaired(browser: Browser) -> Response:
    return _packed(browser, None)


@public.get("/hint.js")
def hint() -> Response:
    joined = "\n".join((SOURCE / name).read_text("utf-8") for name in _HINT_FILES)
    # One function's scope keeps every name out of the site's own.
    script = '(() => {\n"use strict";\n' + re.sub(r"(?m)^export ", "", joined) + "})();\n"
    return Response(script, media_type="text/javascript")


def _packed(browser: Browser, pairing: dict[str, str] | None) -> Response:
    files = {path.relative_to(SOURCE).as_posix(): path.read_bytes() for path in sorted(SOURCE.rglob("*.*"))}
    manifest = json.loads(files["manifest.json"]) | _MANIFEST_KEYS[browser]
    files |= {"manifest.json": json.dumps(manifest, indent=2).encode(), "pairing.json": json.dumps(pairing).encode()}
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return Response(packed.getvalue(), media_type="application/zip")
