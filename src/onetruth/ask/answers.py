"""What `ask` answers."""

from collections.abc import Mapping
from typing import Any, Literal

from onetruth.access.results import Receipt
from onetruth.metrics.requests import MetricQuery
from onetruth.values import Value


class Unplaced(Value):
    text: str
    cause: str | None = None
    near: tuple[str, ...] = ()


class Citation(Value):
    source: str
    """An entry of the Catalog, or a document."""
    place: str | None = None
    """The file that defines it, or the document's section."""
    text: str | None = None


class Rows(Value):
    sql: str
    columns: tuple[str, ...]
    types: tuple[str, ...]
    rows: list[list[Any]]
    receipt: Receipt


class Step(Value):
    """A language model's call of a tool."""

    tool: str
    arguments: Mapping[str, Any]
    error: str | None = None


class Answer(Value):
    question: str
    status: Literal["answered", "passages", "unanswered"]
    """With passages, the documents may hold the answer, and nothing has judged whether they do."""
    grounding: Literal["metrics", "catalog", "graph", "documents", "model"] | None = None
    text: str
    """The answer, or how the question was read, or why there is none."""
    query: MetricQuery | None = None
    results: tuple[Rows, ...] = ()
    citations: tuple[Citation, ...] = ()
    receipt: Receipt | None = None
    """Of the search that found the passages. Each of `results` has its own."""
    unplaced: tuple[Unplaced, ...] = ()
    steps: tuple[Step, ...] = ()
    warnings: tuple[str, ...] = ()
