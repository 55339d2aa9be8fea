"""The routes that answer from the Catalog."""

from typing import Annotated

from fastapi import FastAPI, Path, Query, Request, Response

from onetruth.catalog.graph_values import Lineage
from onetruth.catalog.impact import Impact
from onetruth.catalog.trace import Trace
from onetruth.server import catalog_questions as questions
from onetruth.server.browsing import Listing, ShownAsset
from onetruth.server.desk import Desk
from onetruth.server.gate import API, Calling
from onetruth.server.routes.answers import answered
from onetruth.server.routes.shapes import UNCHANGED

Words = Annotated[str | None, Query(max_length=200, description="Only those with these words, best first.")]
Around = Annotated[str | None, Query(max_length=500, description="Only what leads to and from this asset or column.")]
Name = Annotated[str, Path(max_length=500)]


def add_routes(app: FastAPI, desk: Desk) -> None:
    @app.get(f"{API}/catalog", response_model=Listing, responses=UNCHANGED)
    async def catalog(caller: Calling, request: Request, words: Words = None) -> Response:
        """List the assets that the caller has a grant for, and those that they are made from."""
        return await answered(desk, questions.ListingQuestion(words=words), caller, request)

    @app.get(f"{API}/catalog/{{asset:path}}", response_model=ShownAsset, responses=UNCHANGED)
    async def describe(asset: Name, caller: Calling, request: Request) -> Response:
        """Describe an asset: its owner, columns, tags, masks and neighbours."""
        return await answered(desk, questions.AssetQuestion(asset=asset), caller, request)

    @app.get(f"{API}/lineage", response_model=Lineage, responses=UNCHANGED)
    async def lineage(caller: Calling, request: Request, subject: Around = None) -> Response:
        """Get the lineage of assets and columns."""
        return await answered(desk, questions.LineageQuestion(subject=subject), caller, request)

    @app.get(f"{API}/trace/{{column:path}}", response_model=Trace, responses=UNCHANGED)
    async def trace(column: Name, caller: Calling, request: Request) -> Response:
        """Trace a column back to its sources."""
        return await answered(desk, questions.TraceQuestion(column=column), caller, request)

    @app.get(f"{API}/impact/{{subject:path}}", response_model=Impact, responses=UNCHANGED)
    async def impact(subject: Name, caller: Calling, request: Request) -> Response:
        """List what a change to an asset or a column would reach."""
        return await answered(desk, questions.ImpactQuestion(subject=subject), caller, request)
