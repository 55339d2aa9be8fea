"""What the steps of landing share within one run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from onetruth.engines.duckdb.database import Database
from onetruth.lake.store import Lake, Progress


@dataclass(frozen=True)
class Intake:
    lake: Lake
    database: Callable[[], Database]
    """Called only when there is work to do."""
    environment: str
    run_id: str
    started: datetime
    progress: Progress
    warnings: list[str] = field(default_factory=list)
