"""The routes that answer from a release's rows."""

from fastapi import FastAPI, Request, Response

from onetruth.server.desk import Caller, Desk
from onetruth.server.formats import accepted
from onetruth.server.gate import API, Calling, response_of
from onetruth.server.questions import Question, SqlQuestion, Workable
from onetruth.server.replies import JSON
from onetruth.server.routes.shapes import TABULAR, Answer


def add_routes(app: FastAPI, desk: Desk) -> None:
    async def answered(caller: Caller, question: Question, request: Request) -> Response:
        media_type = accepted(request.headers.get("accept")) if isinstance(question, Workable) else JSON
        reply, was_kept = await desk.answer(caller, question, media_type)
        return response_of(reply, request, **{"Onetruth-Cache": "hit" if was_kept else "miss"})

    @app.post(f"{API}/sql", response_model=Answer, responses=TABULAR)
    async def sql(question: SqlQuestion, caller: Calling, request: Request) -> Response:
        """Query a release, and get a receipt with the answer."""
        return await answered(caller, question, request)
