"""Scans an uploaded file. One request does it all, so any worker can serve it and nothing is left on the server."""

import asyncio
import re
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from threading import Event
from typing import Annotated, Literal

from fastapi import Depends, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from mannerly.batch.readers import format_of, open_table
from mannerly.batch.scan import Summary, scan_file
from mannerly.errors import FileError, MannerlyError, OverloadedError
from mannerly.moderator import Moderator
from mannerly.server.guards import UploadRoute, guarded_router
from mannerly.server.replies import Reply
from mannerly.server.service import service_of

router = guarded_router(UploadRoute, "Files")

_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class ScanOptions(BaseModel):
    format: str = Field(description="The file's extension: csv, tsv, jsonl, parquet, xlsx or txt.")
    output: Literal["csv", "tsv", "jsonl", "parquet", "xlsx"] = "csv"
    column: str | None = None
    sheet: str | None = None
    encoding: Literal["utf-8-sig", "utf-16", "cp1252"] = "utf-8-sig"
    rewrite: bool = Field(False, description="Adds the polite version of each flagged row, which is much slower.")


class _Scan:
    def __init__(self, moderator: Moderator, source: Path, options: ScanOptions) -> None:
        self._moderator, self._source, self._options = moderator, source, options
        self.output = source.with_name(f"scan.{options.output}")
        self.rows = 0
        self.abandoned = Event()

    def count(self) -> int:
        options = self._options
        kind = format_of(self._source, options.format)
        with open_table(self._source, kind, options.column, options.encoding, options.sheet) as table:
            return sum(1 for _ in table.rows)

    def run(self) -> Summary:
        options = self._options.model_dump(exclude={"output"})
        kind = options.pop("format")
        return scan_file(
            self._moderator, self._source, self.output, self._advance, kind=kind, batch_rows=500, **options
        )

    def _advance(self, rows: int) -> None:
        self.rows += rows
        if self.abandoned.is_set():
            raise FileError("The scan was stopped.")

    def reworded(self, message: object) -> str:
        """The batch code speaks of paths and flags."""
        text = re.sub(r"--(\w+) with one of", r"--a \1 from", str(message).replace(str(self._source), "The file"))
        text = text.replace("an extension or a --format", "a format")
        return re.sub(r"\b([Pp])ass (another )?--", r"\1ick \2", text)


async def _uploaded(request: Request) -> AsyncIterator[Path]:
    scanning = service_of(request).scanning
    if scanning.locked():
        raise OverloadedError("Another file is being scanned. Try again when it is done.")
    async with scanning:
        with tempfile.TemporaryDirectory(prefix="mannerly-scan-") as folder:
            source = Path(folder, "upload")
            with source.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
            yield source


async def _prepared(
    request: Request, options: Annotated[ScanOptions, Query()], source: Annotated[Path, Depends(_uploaded)]
) -> AsyncIterator[tuple[_Scan, int, asyncio.Task[Summary]]]:
    scan = _Scan(await service_of(request).moderator(), source, options)
    try:
        total = await asyncio.to_thread(scan.count)
    except FileError as error:
        raise FileError(scan.reworded(error)) from error
    work = asyncio.create_task(asyncio.to_thread(scan.run))
    try:
        yield scan, total, work
    finally:
        scan.abandoned.set()
        await asyncio.gather(work, return_exceptions=True)


@router.post(
    "/v1/scan",
    response_class=StreamingResponse,
    responses={200: {"content": _BINARY}},
    openapi_extra={"requestBody": {"content": _BINARY}},
    summary="Judge every row of a file",
)
async def scan(prepared: Annotated[tuple[_Scan, int, asyncio.Task[Summary]], Depends(_prepared)]) -> StreamingResponse:
    """The body is the file. The answer is lines of JSON, `{"rows", "total"}` as the scan goes, and then either
    `{"error"}`, or `{"summary", "bytes"}` followed by that many bytes of the judged file."""
    headers = {"X-Accel-Buffering": "no"}  # Or nginx holds the progress back.
    return StreamingResponse(_report(*prepared), headers=headers, media_type="application/octet-stream")


async def _report(scan: _Scan, total: int, work: asyncio.Task[Summary]) -> AsyncIterator[bytes]:
    while not work.done():
        yield _line(rows=scan.rows, total=total)
        await asyncio.wait([work], timeout=0.2)
    try:
        done = work.result()
    except (MannerlyError, OSError) as error:
        yield _line(error={"message": scan.reworded(error)})
        return
    summary = {**vars(done), "first_error": done.first_error and scan.reworded(done.first_error)}
    yield _line(summary=summary, bytes=scan.output.stat().st_size)
    with scan.output.open("rb") as file:
        while chunk := file.read(2**18):
            yield chunk


def _line(**fields: object) -> bytes:
    return bytes(Reply(fields).body) + b"\n"
