"""Asks Bronze how a table's rows were last seen."""

from collections.abc import Iterable, Sequence

from onetruth.config.sources import Source
from onetruth.engines.duckdb.loading import events
from onetruth.engines.duckdb.parquet import scan
from onetruth.ingest.formats.names import bronze_names
from onetruth.ingest.intake import Intake
from onetruth.ingest.streams import since_reset
from onetruth.state import batches
from onetruth.state.records import Batch


class History:
    def __init__(self, intake: Intake, source: Source, staged: Sequence[Batch], headers: Sequence[str]) -> None:
        """`staged` are not committed yet, and count as well."""
        self._intake = intake
        self._batches = since_reset([*batches.ledger(intake.lake.state, source.name), *staged])
        self._columns = self._batches[-1].columns
        held = [column.name for column in self._columns]
        self._names = [name if name in held else None for name in bronze_names(headers, held)]

    def cells(self, chosen: Iterable[Batch]) -> str:
        """A query for the events of some batches, with their cells as `c0`, `c1` and so on."""
        files = [self._intake.lake.path(batch.file) for batch in chosen if batch.file]
        return events.by_position(scan(self._columns, files), self._names)

    def latest(self, keys: str | None, key: Sequence[int], prefix: str, wanted: Iterable[int]) -> str:
        """A query for the last event under each of `keys`, or under every key, unless that is a delete.

        The key's columns alone are searched, so that large values are read only from the batches that have them.
        """
        places, numbers = events.last_places(self._intake.database(), self.cells(self._batches), keys, key, prefix)
        return events.at_places(self.cells(b for b in self._batches if b.id in numbers), places, {*key, *wanted})
