"""Lands a live source's records as batches, which commit together with its checkpoint."""

import re
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from onetruth.config.sources import Source
from onetruth.engines.columns import Column
from onetruth.engines.duckdb.loading.records import checked_records
from onetruth.engines.duckdb.loading.rows import write_rows
from onetruth.engines.duckdb.quoting import File
from onetruth.ingest.bronze import SYSTEM_COLUMNS
from onetruth.ingest.formats.layout import FileColumn, Layout
from onetruth.ingest.formats.limits import MAX_COLUMNS, check_width
from onetruth.ingest.formats.names import Headers, bronze_names
from onetruth.ingest.intake import Intake
from onetruth.ingest.keeping_out.tombstones import KeptOut
from onetruth.ingest.scratch import about, scratch_folder
from onetruth.lake.layout import new_data_file
from onetruth.state import batches
from onetruth.state.checkpoints import Checkpoint, checkpoints
from onetruth.state.records import Batch, PullStamp
from onetruth.words import counted

if TYPE_CHECKING:
    import pyarrow as pa

_NUMBER = r"(real|double|float|numeric|decimal|number)[^\[]*"

_MOST_KEYS = 2**24


@dataclass(frozen=True)
class Records:
    rows: "pa.Table | str"
    """In order. A table or a query with `line`, `payload` and `fault`, any cells as text in `c0`, `c1` and so on,
    and `system`."""
    label: str
    """What the ledger calls it, such as "orders, offsets 0 to 99"."""
    headers: tuple[str, ...] | None = None
    """The names of the cells. Without them, each payload is a JSON object."""
    types: tuple[str, ...] = ()
    """What the source calls the type of each cell, so that a change is seen as drift."""
    system: tuple[Column, ...] = ()
    """More system columns for Bronze. In merge mode, a row whose `_op` is delete takes its key out of Silver."""
    supersedes: bool = False
    """Whether it takes the place of an earlier batch with the same label."""
    resets: bool = False
    """Whether Silver starts again from this batch. Bronze keeps the earlier ones."""
    rereads: Batch | None = None
    """A batch of the same records, read under other settings. This one takes its place in the order."""
    pull: PullStamp | None = None


class Feed:
    """For the holder of the lock. Whatever was added and not committed is gone when the `with` block ends."""

    def __init__(self, intake: Intake, source: Source) -> None:
        self._intake, self._lake, self._source = intake, intake.lake, source
        self._kept_out = KeptOut(self._lake)
        self.staged: list[Batch] = []
        self.landed: list[Batch] = []
        self._reread: list[Batch] = []

    @property
    def checkpoint(self) -> Mapping[str, Any] | None:
        held = checkpoints(self._lake.state).get(self._source.name)
        return held.position if held and held.kind == self._source.kind else None

    @property
    def columns(self) -> tuple[Column, ...]:
        """The source's Bronze columns so far."""
        if self.staged:
            return self.staged[-1].columns
        return batches.bronze_columns(self._lake.state, self._source.name) or SYSTEM_COLUMNS

    def add(self, records: Records) -> Batch:
        """Writes a batch, without those who were erased. It counts only once it is committed."""
        source, database = self._source, self._intake.database()
        number = self.staged[-1].id + 1 if self.staged else batches.next_batch_id(self._lake.state)
        label = self._kept_out.redact(records.label)
        now, file = datetime.now(UTC), new_data_file(source.bronze)
        stamp = {"_source_system": source.system, "_batch_id": str(number), "_loaded_at": now.isoformat()}
        with (
            about(label),
            scratch_folder(database) as folder,
            self._query(records.rows) as given,
            self._lake.store.writing(file) as draft,
        ):
            known = self.columns
            held = [column.name for column in known]
            rows, layout = self._laid_out(given, records, held)
            names = [] if layout.is_json else [column.name for column in layout.columns]
            new = (*records.system, *(Column(name=name, type="VARCHAR") for name in names))
            columns = (*known, *(column for column in new if column.name not in held))
            out = folder / "unscreened.parquet" if self._kept_out else draft
            batch = Batch(
                id=number,
                source=source.name,
                path=label if records.supersedes else f"{label} #{number}",
                content_hash=uuid.uuid4().hex,
                sequence=number,
                outcome="landed",
                loaded_at=now,
                read_key=source.read_key,
                contract_key=source.contract_key,
                file=file,
                rows=write_rows(database, rows, names, stamp, columns, out),
                columns=columns,
                layout=layout.model_dump(mode="json"),
                resets=records.resets,
                pull=records.pull and self._unnamed(records.pull),
            )
            if self._kept_out:
                batch = self._screened(batch, out)
                shutil.move(out, draft)
        if old := records.rereads:
            batch = batch.model_copy(update={"sequence": old.sequence, "erased": old.erased + batch.erased})
            self._reread.append(old.model_copy(update={"outcome": "read_again"}))
        self.staged.append(batch)
        return batch

    def commit(self, checkpoint: Mapping[str, Any] | None = None) -> list[Batch]:
        """Records all that was added, and the checkpoint, in one transaction. Acknowledge the source only after it."""
        state, staged = self._lake.state, self.staged
        self.staged = []  # an interrupt may come just after the transaction, so from here only `gc` deletes their files
        with state.all_or_nothing():
            batches.save_batches(state, *staged, *self._reread)
            if checkpoint is not None:
                checkpoints(state).save({self._source.name: Checkpoint(kind=self._source.kind, position=checkpoint)})
        self.landed += staged
        self._reread = []
        return staged

    def discard(self) -> None:
        staged, self.staged, self._reread = self.staged, [], []
        self._lake.store.delete(str(batch.file) for batch in staged)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.discard()

    @contextmanager
    def _query(self, rows: "pa.Table | str") -> Iterator[str]:
        if isinstance(rows, str):
            yield rows
            return
        with self._intake.database().viewing(rows) as query:
            yield query

    def _laid_out(self, rows: str, records: Records, held: list[str]) -> tuple[str, Layout]:
        headers = records.headers
        if headers is None:
            checked = checked_records(self._intake.database(), rows, _MOST_KEYS)
            rows, headers = checked.rows, self._listed(checked.keys)
        check_width(len(headers))
        types = records.types or (None,) * len(headers)
        named = zip(bronze_names(headers, held), headers, types, strict=True)
        columns = tuple(
            FileColumn(name=name, header=header, stored_as=kind, typed=bool(re.fullmatch(_NUMBER, kind or "")))
            for name, header, kind in named
        )
        return rows, Layout(format="jsonl" if records.headers is None else "table", columns=columns)

    def _listed(self, keys: tuple[str, ...]) -> tuple[str, ...]:
        """One record with too many keys must neither stop a stream, nor crowd out the keys that the contract reads."""
        if len(keys) <= MAX_COLUMNS:
            return keys
        read = Headers(keys).read_by(self._source.columns)
        return tuple(keys[place] for place in sorted(range(len(keys)), key=lambda at: at not in read)[:MAX_COLUMNS])

    def _unnamed(self, pull: PullStamp) -> PullStamp:
        return pull.model_copy(update={"run_id": self._kept_out.redact(pull.run_id)})

    def _earlier(self) -> Iterator[tuple[Batch, File]]:
        for batch in (*batches.ledger(self._lake.state, self._source.name), *self.staged):
            if batch.file:
                yield batch, self._lake.path(batch.file)

    def _screened(self, batch: Batch, rows: Path) -> Batch:
        from onetruth.ingest.keeping_out.screening import screen

        screened = screen(self._intake.database(), self._kept_out, self._source, batch, rows, rows, self._earlier())
        if screened.batch.erased or screened.blanked:
            self._intake.warnings.append(
                f"{self._source.name} delivered what was erased: {counted(screened.batch.erased, 'row')} kept out, "
                f"and {screened.blanked:,} blanked in part."
            )
        return screened.batch
