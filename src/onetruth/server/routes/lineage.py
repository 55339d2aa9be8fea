"""The OpenLineage receiver, at the path where its clients post unless told otherwise."""

import asyncio

from fastapi import FastAPI, Request

from onetruth.lake.observation_tables import LINEAGE_EVENTS
from onetruth.server.desk import Desk
from onetruth.server.gate import API, Calling
from onetruth.server.receiving import LineageEvent, receive
from onetruth.server.replies import Declined
from onetruth.server.routes.shapes import ERRORS


def add_routes(app: FastAPI, desk: Desk) -> None:
    @app.post(f"{API}/lineage", status_code=201, responses=ERRORS)
    async def post_lineage(event: LineageEvent, caller: Calling, request: Request) -> dict[str, str]:
        """Take an OpenLineage event. It joins the lineage graph, and changes no tag or policy."""
        reader = caller.reader
        if not any(LINEAGE_EVENTS.name in map(str.lower, role.write) for role in reader.roles):
            raise Declined(403, f"No role of {reader.name} has write: [{LINEAGE_EVENTS.name}].")
        await asyncio.to_thread(receive, desk.project.lake, event, await request.body(), reader.name)
        return {"status": "stored"}
