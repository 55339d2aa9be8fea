"""A collector's run: start it, send its pages, and finish it."""

import asyncio
from typing import Annotated

from fastapi import FastAPI, Path, Request
from pydantic import BaseModel, ConfigDict, Field

from onetruth.config.units import in_bytes
from onetruth.ingest.collecting.payloads import payloads_in
from onetruth.ingest.collecting.pulling import Collected
from onetruth.project.collecting import start_pull
from onetruth.server.desk import Desk
from onetruth.server.gate import API, Calling
from onetruth.server.pulls import Pulls, require_writer
from onetruth.server.replies import JSON, Declined
from onetruth.server.routes.shapes import ERRORS

JSON_LINES = ("application/x-ndjson", "application/jsonl")
_MOST_PAGES = 1_000_000
_PAGE = {
    "requestBody": {
        "required": True,
        "content": {
            JSON: {"schema": {"type": "array", "items": {"type": "object"}}},
            JSON_LINES[0]: {"schema": {"type": "string"}},
        },
    }
}


class PullStart(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: str = Field(max_length=200)
    run_id: str | None = Field(default=None, description="A run with the ID of an earlier one replaces it.")
    schema_version: str | int | None = Field(default=None, description="Refused if the source has another.")


class PullStarted(BaseModel):
    pull: str
    run_id: str


class PullEnd(BaseModel):
    model_config = ConfigDict(extra="forbid")

    pages: int = Field(ge=0, le=_MOST_PAGES, description="How many were sent, numbered from 1.")


def add_routes(app: FastAPI, desk: Desk) -> None:
    pulls = Pulls()

    @app.post(f"{API}/pulls", status_code=201, responses=ERRORS)
    async def post_pull(start: PullStart, caller: Calling) -> PullStarted:
        """Start a run of a collector. Nothing of it lands until it is finished."""
        require_writer(caller.reader, start.source)
        lake = desk.project.lake
        pull = await asyncio.to_thread(
            start_pull, lake, start.source, start.run_id, start.schema_version, lambda _: None
        )
        return PullStarted(pull=await pulls.open(caller.reader, pull), run_id=pull.run_id)

    @app.put(f"{API}/pulls/{{pull}}/pages/{{page}}", responses=ERRORS, openapi_extra=_PAGE)
    async def put_page(
        pull: str, page: Annotated[int, Path(ge=1, le=_MOST_PAGES)], caller: Calling, request: Request
    ) -> dict[str, int]:
        """Send records, as a JSON array or JSON Lines. A page that is sent again takes its own place."""
        held, body = pulls.get(caller.reader, pull), await request.body()
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if media_type not in (JSON, *JSON_LINES):
            raise Declined(415, f"Send {JSON} or {JSON_LINES[0]}.")
        if held.size + len(body) > in_bytes(held.collector.max_size):
            raise Declined(413, f"The run is larger than its source's collector.max_size of {held.collector.max_size}.")
        payloads = await asyncio.to_thread(payloads_in, body, media_type != JSON)
        await asyncio.to_thread(held.put, page, payloads)
        return {"records": len(payloads)}

    @app.post(f"{API}/pulls/{{pull}}/finish", responses=ERRORS)
    async def finish_pull(pull: str, end: PullEnd, caller: Calling) -> Collected:
        """Land the run, if all its pages have come. The next `onetruth run` publishes it."""
        collected = await asyncio.to_thread(pulls.get(caller.reader, pull).finish, end.pages)
        # A count of the rows that were kept out would tell a caller who has been erased.
        return collected.model_copy(update={"warnings": []})

    @app.delete(f"{API}/pulls/{{pull}}", responses=ERRORS)
    async def delete_pull(pull: str, caller: Calling) -> dict[str, str]:
        """Give a run up."""
        if pulls.get(caller.reader, pull).result:
            raise Declined(400, "The run has landed. Run it again, or have its batch withdrawn.")
        await pulls.drop(pull)
        return {"status": "abandoned"}
