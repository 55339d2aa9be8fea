"""One run of a collector. Its pages wait in a file with no name, so a run that never finishes leaves nothing."""

import re
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import islice
from types import TracebackType
from typing import Self

import pyarrow as pa
import pyarrow.parquet

from onetruth.config.governance import load_governance
from onetruth.config.settings import load_settings
from onetruth.config.sources import Source
from onetruth.config.streams import Collector
from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.loading.rows import staged_rows
from onetruth.errors import UsageError, storage_error
from onetruth.ingest.collecting.payloads import payloads_of
from onetruth.ingest.intake import Intake
from onetruth.ingest.live.feed import Feed, Records
from onetruth.lake.store import Lake, Progress
from onetruth.state import batches
from onetruth.state.records import PRODUCTION, Batch, PullStamp
from onetruth.values import Value

RUN_ID = r"[A-Za-z0-9][A-Za-z0-9_.:+=/-]{0,199}"
PULL_COLUMNS = (Column(name="_run_id", type="VARCHAR"), Column(name="_schema_version", type="VARCHAR"))

_PAGE_RECORDS, _PAGE_BYTES = 10_000, 2**23
_STAGED = pa.schema({"line": pa.int64(), "payload": pa.large_string()})


class Collected(Value):
    source: str
    run_id: str
    batch: int
    records: int
    replaced: int | None
    """The batch of an earlier run with the same ID."""
    warnings: list[str]


class Pull:
    """As a context manager, it finishes when its block ends, and is abandoned if the block raises."""

    def __init__(
        self,
        lake: Lake,
        source: str,
        run_id: str | None,
        schema_version: str | int | None,
        progress: Progress,
        landed: Callable[[Intake, Source, Batch], None],
    ) -> None:
        """`landed` is called once the batch is committed, with the lock still held."""
        self._landed = landed
        self._lake, self._progress, self._started = lake, progress, datetime.now(UTC)
        self.source, self.collector = _collector(lake, source)
        self.run_id = f"{self._started:%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:8]}" if run_id is None else run_id
        if not re.fullmatch(RUN_ID, self.run_id):
            raise UsageError("A run ID has 1 to 200 letters, digits and signs from _.:+=/-, and begins with no sign.")
        if schema_version is not None and str(schema_version) != self.collector.schema_version:
            raise UsageError(
                f"{source} is at schema version {self.collector.schema_version}, and this run is written for another. "
                "Update the collector, or collector.schema_version."
            )
        self.result: Collected | None = None
        lake.ensure_state()
        self._spool = tempfile.TemporaryFile(dir=lake.root)  # noqa: SIM115
        self._pages: dict[int, tuple[int, int]] = {}
        self._lock = threading.RLock()
        self.size, self._is_given_up = 0, False

    def add(self, records: object) -> None:
        """Takes a record, a table, or any iterable of them. If that fails part way, the run is abandoned."""
        try:
            for page in _paged(payloads_of(records)):
                with self._lock:
                    self.put(len(self._pages) + 1, page)
        except BaseException:
            self._close()
            raise

    def put(self, number: int, payloads: list[str]) -> None:
        """A page that is sent again takes its own place."""
        page = pa.record_batch([pa.array(payloads, pa.large_string())], schema=_STAGED.remove(0)).serialize()
        with self._lock, _disk():
            self._require_open()
            self._spool.seek(self.size)
            self._spool.write(page)
            self._pages[number] = self.size, page.size
            self.size += page.size

    def finish(self, pages: int | None = None) -> Collected:
        """Lands it all as one batch. `pages` is how many the sender has sent."""
        with self._lock, _disk():
            if self.result is None:
                self._require_open()
                self._require_pages(len(self._pages) if pages is None else pages)
                self.result = self._land()
                self._spool.close()
            return self.result

    def abandon(self) -> None:
        self._is_given_up = True
        self._close()

    def _close(self) -> None:
        with self._lock:
            self._spool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        with closing(self._spool):
            if kind is None and not self._is_given_up:
                self.finish()

    def _require_open(self) -> None:
        if self._spool.closed:
            ended = "has finished" if self.result else "was abandoned"
            raise UsageError(f"The run {self.run_id} {ended}. Start it again to replace it.")

    def _require_pages(self, count: int) -> None:
        if lacking := list(islice((n for n in range(1, count + 1) if n not in self._pages), 10)):
            raise UsageError(f"Of {count:,} pages, these have not come: {', '.join(map(str, lacking))}. Send them.")
        if len(self._pages) > count:
            raise UsageError(f"{len(self._pages):,} pages have come, not {count:,}.")

    def _land(self) -> Collected:
        lake, version = self._lake, self.collector.schema_version
        source, _ = _collector(lake, self.source.name)  # whose mappings say who is kept out, and may have changed
        stamp = PullStamp(
            run_id=self.run_id, pattern=self.collector.pattern, schema_version=version, started_at=self._started
        )
        lander = Lake(lake.project, lands_only=True)
        with (
            lander.landing(),
            Database(lander.work / "pull", memory_limit=load_settings(lake.project).memory_limit) as database,
        ):
            intake = Intake(lander, lambda: database, PRODUCTION, str(uuid.uuid4()), datetime.now(UTC), self._progress)
            staged = lander.work / "pull.parquet"
            with pyarrow.parquet.ParquetWriter(staged, _STAGED, compression="none", use_dictionary=False) as writer:
                for page in self._in_order():
                    writer.write_batch(page)
            rows = staged_rows(staged, {"_run_id": self.run_id, "_schema_version": version})
            with Feed(intake, source) as feed:
                batch = feed.add(Records(rows, f"run {self.run_id}", system=PULL_COLUMNS, supersedes=True, pull=stamp))
                earlier = [b.id for b in batches.ledger(lake.state, source.name) if b.path == batch.path]
                feed.commit()
            self._landed(intake, source, batch)
        return Collected(
            source=source.name,
            run_id=self.run_id,
            batch=batch.id,
            records=batch.rows + batch.erased,
            replaced=max(earlier, default=None),
            warnings=intake.warnings,
        )

    def _in_order(self) -> Iterator[pa.RecordBatch]:
        line = 1
        for _, (start, size) in sorted(self._pages.items()):
            self._spool.seek(start)
            payloads = pa.ipc.read_record_batch(pa.py_buffer(self._spool.read(size)), _STAGED.remove(0)).column(0)
            yield pa.record_batch([pa.array(range(line, line + len(payloads)), pa.int64()), payloads], schema=_STAGED)
            line += len(payloads)


def _collector(lake: Lake, name: str) -> tuple[Source, Collector]:
    source = load_governance(lake.project).source(name)
    if source.collector is None:
        raise UsageError(f"{name} is a source of kind {source.kind}, and only a collector takes runs.")
    return source, source.collector


@contextmanager
def _disk() -> Iterator[None]:
    """Only here: an OSError from the collector's own code, such as a lost connection, stays what it is."""
    try:
        yield
    except OSError as error:
        raise storage_error(error) from error


def _paged(payloads: Iterable[str]) -> Iterator[list[str]]:
    page, size = [], 0
    for payload in payloads:
        page.append(payload)
        size += len(payload)
        if len(page) >= _PAGE_RECORDS or size >= _PAGE_BYTES:
            yield page
            page, size = [], 0
    if page:
        yield page
