"""What the steps of landing share within one run."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from time import perf_counter

from onetruth.engines.duckdb.database import Database
from onetruth.lake.dead_letters import RunStamp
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
    seconds: dict[str, float] = field(default_factory=dict)
    """The engine time that each asset has taken."""
    source_errors: dict[str, str] = field(default_factory=dict)
    """Why each source that could not be read was passed over."""

    turn_ends: float | None = None
    """Under `watch`, when a backlog should give way to the other sources, by `perf_counter`."""

    @property
    def turn_is_over(self) -> bool:
        return self.turn_ends is not None and perf_counter() > self.turn_ends

    @property
    def stamp(self) -> RunStamp:
        return RunStamp(self.run_id, self.environment, self.started)

    @contextmanager
    def timed(self, asset: str) -> Iterator[None]:
        started = perf_counter()
        try:
            yield
        finally:
            self.spend({asset: perf_counter() - started})

    def spend(self, seconds: Mapping[str, float]) -> None:
        for asset, taken in seconds.items():
            self.seconds[asset] = self.seconds.get(asset, 0) + taken
