"""The responses that several routes share, as OpenAPI tells of them."""

from typing import Any

from pydantic import BaseModel, Field

from onetruth.access.results import Receipt
from onetruth.server.formats import ARROW, CSV

Responses = dict[int | str, dict[str, Any]]


class Error(BaseModel):
    error: str


class Answer(BaseModel):
    columns: list[str]
    types: list[str]
    rows: list[list[Any]] = Field(description="Decimals are text, dates and times ISO text, and integers exact.")
    receipt: Receipt


class AnswerWithSql(Answer):
    sql: str


ERRORS: Responses = {
    status: {"model": Error, "description": description}
    for status, description in {
        400: "A wrong name, or a query that does not run.",
        401: "No valid token.",
        403: "A policy or a limit said no.",
        404: "Nothing that the caller may see has that name.",
        406: "No format that the caller accepts.",
        408: "The request came too slowly.",
        413: "The request or its answer is too large.",
        415: "The request is not JSON, or is compressed.",
        422: "The request does not fit this schema.",
        429: "Too many requests. See Retry-After.",
        503: "The project's files, its disk or a worker failed.",
    }.items()
}
UNCHANGED: Responses = ERRORS | {304: {"description": "The answer still has the ETag in If-None-Match."}}
TABULAR: Responses = UNCHANGED | {200: {"content": {CSV: {}, ARROW: {}}}}
