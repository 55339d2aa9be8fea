"""What `watch` says as it goes. No event holds a value of a row, or a secret."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from onetruth.values import Value

Kind = Literal["started", "landed", "published", "unchanged", "blocked", "monitored", "collected", "warning", "error"]


class Event(Value):
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    kind: Kind
    subject: str | None = None
    """A source or a pipeline."""
    message: str


Tell = Callable[[Event], None]


class Summary(Value):
    started_at: datetime
    stopped_at: datetime
    batches: int
    releases: int
    errors: int
    cut_short: list[str]
    """The sources whose landing did not end in time. It counts whole or not at all."""
