"""What a search, and an evaluation of it, give."""

from typing import Literal

from onetruth.access.results import Receipt
from onetruth.values import Value

Mode = Literal["lexical", "dense", "hybrid", "reranked"]


class Hit(Value):
    document: str
    """A file's path in the project, or for a record, its asset and key."""
    version: str
    title: str
    page: int | None
    section: str
    text: str
    """The whole section, or the part of a long one, that `excerpt` lies in."""
    excerpt: str
    """The chunk that was found."""
    asset: str
    found_by: tuple[Literal["words", "meaning", "graph"], ...]
    golden_ids: tuple[str, ...]
    terms: tuple[str, ...]
    tags: tuple[str, ...]
    licenses: tuple[str, ...]
    entitlements: tuple[str, ...]
    tier: int
    content_hash: str
    model: str | None
    run_id: str


class SearchResult(Value):
    hits: list[Hit]
    mode: Mode
    related: list[str]
    """What the graph added to the question."""
    receipt: Receipt


class Scores(Value):
    """Means over the questions, at the evaluation's limit."""

    mode: Mode
    recall: float
    ndcg: float
    precision: float
    answered: float | None
    """Of the questions with a known answer, the share for which a cited passage holds it."""


class Judged(Value):
    """One question, as search answers it."""

    name: str
    recall: float
    ndcg: float
    precision: float
    answered: bool | None
    missed: tuple[str, ...]


class Evaluation(Value):
    release: int | None = None
    limit: int
    mode: Mode
    """The one that search uses."""
    scores: list[Scores]
    questions: list[Judged]
    chunks: int
    warnings: list[str]

    def of(self, mode: Mode) -> Scores | None:
        return next((each for each in self.scores if each.mode == mode), None)
