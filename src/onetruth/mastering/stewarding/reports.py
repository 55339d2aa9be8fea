"""What the steward's commands answer."""

from datetime import datetime

from onetruth.state.mastering import Action
from onetruth.values import Value


class SourceRecord(Value):
    source: str
    source_id: str
    golden_id: str
    score: float | None
    matched_by: str | None
    values: dict[str, str | None]

    @property
    def name(self) -> str:
        return f"{self.source}:{self.source_id}"


class Evidence(Value):
    about: str
    """A field, or something else that was weighed."""
    agreement: str | None
    weight: float
    """In log-odds: above 0 it speaks for a match."""


class Pair(Value):
    pair: str
    entity: str
    score: float
    merged: bool
    records: tuple[SourceRecord, SourceRecord]
    evidence: tuple[Evidence, ...]


class Queue(Value):
    release: int
    total: int
    pairs: tuple[Pair, ...]


class GoldenValue(Value):
    attribute: str
    value: str | None
    source: str | None
    source_id: str | None


class GoldenRecord(Value):
    release: int
    entity: str
    golden_id: str
    former_ids: tuple[str, ...]
    values: tuple[GoldenValue, ...]
    records: tuple[SourceRecord, ...]


class StewardDecision(Value):
    id: int
    entity: str
    action: Action
    author: str
    decided_at: datetime
    golden_ids: tuple[str, ...]
    records: tuple[str, ...]
    other_records: tuple[str, ...]
    """This and `records` are the two sides, without the records that have left their sources."""
    forced: bool
    undoes: int | None
    undone_by: int | None


class StewardDecisions(Value):
    decisions: tuple[StewardDecision, ...]
