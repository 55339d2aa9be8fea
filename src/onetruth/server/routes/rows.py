"""The routes that a worker answers through the caller's session."""

from typing import Annotated

from fastapi import FastAPI, Query, Request, Response

from onetruth.ask.answers import Answer as Asked
from onetruth.metrics.describing import Metrics
from onetruth.search.results import SearchResult
from onetruth.server import questions
from onetruth.server.desk import Desk
from onetruth.server.gate import API, Calling
from onetruth.server.routes.answers import answered
from onetruth.server.routes.shapes import TABULAR, UNCHANGED, Answer, AnswerWithSql

Names = Annotated[list[questions.Name] | None, Query(description="Explain these, with their dimensions.")]


def add_routes(app: FastAPI, desk: Desk) -> None:
    @app.post(f"{API}/sql", response_model=Answer, responses=TABULAR)
    async def sql(question: questions.SqlQuestion, caller: Calling, request: Request) -> Response:
        """Query a release, and get a receipt with the answer."""
        return await answered(desk, question, caller, request)

    @app.get(f"{API}/metrics", response_model=Metrics, responses=UNCHANGED)
    async def metrics(caller: Calling, request: Request, name: Names = None) -> Response:
        """List the metrics that the caller may query."""
        return await answered(desk, questions.MetricsQuestion(names=tuple(name or ())), caller, request)

    @app.post(f"{API}/metrics", response_model=AnswerWithSql, responses=TABULAR)
    async def metric(question: questions.MetricQuestion, caller: Calling, request: Request) -> Response:
        """Query metrics, by dimensions and time."""
        return await answered(desk, question, caller, request)

    @app.get(f"{API}/graph", responses=UNCHANGED)
    async def outline(caller: Calling, request: Request) -> Response:
        """List the entities, and the relationships that can be followed from each."""
        return await answered(desk, questions.OutlineQuestion(), caller, request)

    @app.post(f"{API}/graph", response_model=AnswerWithSql, responses=TABULAR)
    async def graph(question: questions.GraphQuestion, caller: Calling, request: Request) -> Response:
        """Follow relationships, and get the nodes that are reached."""
        return await answered(desk, question, caller, request)

    @app.post(f"{API}/search", response_model=SearchResult, responses=UNCHANGED)
    async def search(question: questions.SearchQuestion, caller: Calling, request: Request) -> Response:
        """Search the documents and records that the caller is entitled to."""
        return await answered(desk, question, caller, request)

    @app.post(f"{API}/ask", response_model=Asked, responses=UNCHANGED)
    async def ask(question: questions.AskQuestion, caller: Calling, request: Request) -> Response:
        """Ask in plain words. `status` says whether there is an answer."""
        return await answered(desk, question, caller, request)
