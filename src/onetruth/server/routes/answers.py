"""From a question to its response."""

from fastapi import Request, Response

from onetruth.server.desk import Caller, Desk
from onetruth.server.formats import accepted
from onetruth.server.questions import Question, Tabular
from onetruth.server.replies import JSON


async def answered(desk: Desk, question: Question, caller: Caller, request: Request) -> Response:
    media_type = accepted(request.headers.get("accept")) if isinstance(question, Tabular) else JSON
    reply, was_kept = await desk.answer(caller, question, media_type)
    headers = {**reply.headers, "Onetruth-Cache": "hit" if was_kept else "miss"}
    held = {tag.strip().removeprefix("W/") for tag in request.headers.get("if-none-match", "").split(",")}
    if reply.headers["ETag"] in held:
        return Response(None, 304, headers)
    return Response(reply.body, 200, headers, reply.media_type)
