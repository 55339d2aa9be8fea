"""Lands a source's new deliveries in Bronze. A refused delivery is recorded and kept, and stops nothing here."""

import hashlib
import shutil
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from onetruth.config.sources import Source
from onetruth.errors import Refusal, SourceError
from onetruth.ingest.arrivals import UNREADY, Arrival, Inbox, by_name, current_batches, in_order_of_arrival, moves
from onetruth.ingest.bronze import SYSTEM_COLUMNS, Stamp, write_bronze
from onetruth.ingest.documents.parser import Parser
from onetruth.ingest.intake import Intake
from onetruth.ingest.keeping_out.tombstones import KeptOut
from onetruth.lake.layout import new_data_file, original_file
from onetruth.state import batches
from onetruth.state.records import PRODUCTION, Batch
from onetruth.stores.folder import replacing
from onetruth.words import counted

_NOTHING = "none"


class Landing:
    def __init__(self, intake: Intake, source: Source, inbox: Inbox, parsed: dict[str, Batch] | None = None) -> None:
        self._intake, self._lake, self._source, self._inbox = intake, intake.lake, source, inbox
        self._ledger = batches.ledger(self._lake.state, source.name, parsed)
        self._read_key, self._contract_key = source.read_key, source.contract_key
        self._made: list[Batch] = []
        self._parser = Parser()
        self._kept_out = KeptOut(self._lake)
        self._files: dict[str, str] = {}
        """The file behind each path in the ledger, where its name is that of someone who was erased."""

    def land(self) -> list[Batch]:
        """Returns the batches that it recorded, also if the source then could not be read."""
        try:
            with self._parser:
                self._land()
        except SourceError as error:
            self._intake.source_errors[self._source.name] = self._kept_out.redact(str(error))
        return self._made

    def _land(self) -> None:
        arrivals = self._inbox.arrivals()
        if self._kept_out:
            landed = {batch.path for batch in self._ledger}
            arrivals = [self._unnamed(arrival, landed) for arrival in arrivals]
        if self._source.kind == "documents":
            self._mirror(arrivals)
        elif moved := moves(self._source, self._ledger, arrivals):
            self._save(*(b.model_copy(update={"path": moved[b.path]}) for b in self._ledger if b.path in moved))
        held = {batch.path: batch for batch in self._ledger}
        new = [a for a in arrivals if a.path not in held or held[a.path].content_hash != a.content_hash]
        new = [arrival for arrival in new if arrival.content_hash != UNREADY and not self._is_outrun(arrival, held)]
        ordered = in_order_of_arrival(new)
        if self._source.mode != "append" and ordered != by_name(new):
            self._intake.warnings.append(
                f"The names and times of the new files of {self._source.name} give different orders. "
                f"By its time, {ordered[-1].path} counts as the newest."
            )
        for arrival in ordered:
            self._receive(arrival)
        self._land_orphaned_copies()
        self._read_again_under_new_settings()

    def _is_outrun(self, arrival: Arrival, held: dict[str, Batch]) -> bool:
        """Whether this machine's file is a delivery that another machine has since replaced, or removed."""
        newest = held.get(arrival.path)
        if not self._lake.is_shared or self._source.is_remote or newest is None:
            return False
        if not any((b.path, b.content_hash) == (arrival.path, arrival.content_hash) for b in self._ledger):
            return False
        # Unlike the modification time, the change time moves when old bytes are put back on purpose.
        with suppress(FileNotFoundError):
            if self._file(arrival.path).stat().st_ctime > newest.loaded_at.timestamp():
                return False
        self._intake.warnings.append(
            f"{arrival.path} is an earlier delivery, which batch {newest.id} replaced from another machine, so it is "
            "passed over. To land it again, touch it."
        )
        return True

    def _mirror(self, arrivals: list[Arrival]) -> None:
        """A document that has left the folder leaves the tables."""
        present = {arrival.path for arrival in arrivals}
        if not present:
            self._intake.warnings.append(f"{self._source.name} has no documents: no file matches {self._source.path}.")
        for gone in (batch for batch in current_batches(self._source, self._ledger) if batch.path not in present):
            self._record(self._batch(gone.path, _NOTHING, None).model_copy(update={"outcome": "removed"}))

    def _batch(self, path: str, content_hash: str, modified: float | None) -> Batch:
        number = batches.next_batch_id(self._lake.state)
        return Batch(
            id=number,
            source=self._source.name,
            path=path,
            content_hash=content_hash,
            modified=modified,
            sequence=number,
            outcome="copy",
            loaded_at=datetime.now(UTC),
            read_key=self._read_key,
            contract_key=self._contract_key,
        )

    def _unnamed(self, arrival: Arrival, landed: set[str]) -> Arrival:
        path = arrival.path if arrival.path in landed else self._kept_out.redact_path(arrival.path)
        self._files[path] = arrival.path
        return replace(arrival, path=path)

    def _receive(self, arrival: Arrival) -> None:
        if not self._keep_original(arrival.path, arrival.content_hash):
            self._intake.warnings.append(f"{arrival.path} is still being written. The next run will land it.")
            return
        batch = self._batch(arrival.path, arrival.content_hash, arrival.modified)
        if twin := self._twin(batch):
            cause = f"{batch.path} is a copy of {twin.path} (batch {twin.id}), so it is skipped."
            self._record(batch.model_copy(update={"cause": cause}))
        else:
            self._record(self._read(batch))

    def _twin(self, batch: Batch) -> Batch | None:
        """The delivery under another name that makes this one a copy. A withdrawn one keeps its copies out."""
        if self._source.mode != "append" or self._source.kind == "documents":
            return None
        same = [
            other for other in self._ledger if other.content_hash == batch.content_hash and other.path != batch.path
        ]
        if not same:
            return None
        standing = {other.id for other in current_batches(self._source, self._ledger)}
        taken_back = (other for other in same if other.withdrawn and other.outcome != "copy" and other.id < batch.id)
        return next((other for other in same if other.id in standing), None) or next(taken_back, None)

    def _land_orphaned_copies(self) -> None:
        """A rotated file is a copy only until other bytes take its old name. From then on it is the delivery."""
        newest = {batch.path: batch for batch in self._ledger if not batch.withdrawn}
        for batch in newest.values():
            orphaned = batch.outcome == "copy" and not self._twin(batch) and self._is_in_place(batch)
            if orphaned and self._keep_original(batch.path, batch.content_hash):
                self._record(self._read(batch))

    def _is_in_place(self, batch: Batch) -> bool:
        return self._inbox.holds(self._files.get(batch.path, batch.path))

    def _read_again_under_new_settings(self) -> None:
        for batch in current_batches(self._source, self._ledger):
            if not self._is_outdated(batch):
                continue
            if not self._keep_original(batch.path, batch.content_hash):
                self._intake.warnings.append(
                    f"{batch.path} (batch {batch.id}) is gone, so it stays as it was read under the earlier settings."
                )
                keys = {"read_key": self._read_key, "contract_key": self._contract_key, "purged": self._ended(batch)}
                self._save(batch.model_copy(update=keys))
            elif batch.outcome == "refused":
                self._record(self._read(batch))
            else:
                again = self._read(batch.model_copy(update={"id": batches.next_batch_id(self._lake.state)}))
                self._record(again, batch.model_copy(update={"outcome": "read_again"}))

    def _is_outdated(self, batch: Batch) -> bool:
        if batch.read_key != self._read_key or batch.purged != self._ended(batch):
            return True
        if batch.contract_key == self._contract_key:
            return False
        # The contract's names help to find the header, so a batch that no contract has typed gets another reading.
        return not batches.was_typed(self._lake.state, batch.id, PRODUCTION)

    def _ended(self, batch: Batch) -> tuple[str, ...]:
        """Once a licence is renewed, what was purged can be read again."""
        return tuple(name for name in batch.purged if name in self._kept_out.licenses)

    def _read(self, batch: Batch) -> Batch:
        self._intake.progress(f"Landing {batch.path}")
        now = datetime.now(UTC)
        read = {"loaded_at": now, "read_key": self._read_key, "contract_key": self._contract_key}
        known = max((other.columns for other in self._ledger), key=len, default=()) or SYSTEM_COLUMNS
        stamp = Stamp(batch_id=batch.id, system=self._source.system, loaded_at=now)
        store, file = self._lake.store, new_data_file(self._source.bronze)
        batch = batch.model_copy(update=read | {"erased": 0, "purged": ()})
        with ExitStack() as fetching:
            is_kept = store.exists(kept := original_file(batch.content_hash))
            original = fetching.enter_context(store.fetched(kept)) if is_kept else self._unscreened(batch.content_hash)
            try:
                with store.writing(file) as draft:
                    out = self._lake.work / Path(file).name if self._kept_out else draft
                    database = self._intake.database()
                    made = write_bronze(database, original, batch.path, self._source, stamp, known, out, self._parser)
                    rows = {"rows": made.rows, "columns": made.columns, "layout": made.layout.model_dump(mode="json")}
                    landed = batch.model_copy(update=rows | {"file": file, "outcome": "landed", "cause": None})
                    if self._kept_out:
                        landed = self._screen(landed, original, out)
                        shutil.move(out, draft)
            except Refusal as refusal:
                if not is_kept:
                    self._screen_refused(batch, original)
                cause = self._kept_out.redact(str(refusal))
                return batch.model_copy(update={"outcome": "refused", "cause": cause, "file": None, "rows": 0})
        notes = map(self._kept_out.redact, made.notes)
        self._intake.warnings.extend(note if note.startswith(batch.path) else f"{batch.path}: {note}" for note in notes)
        return landed

    def _screen(self, batch: Batch, original: Path, rows: Path) -> Batch:
        from onetruth.ingest.keeping_out.screening import screen

        screened = screen(self._intake.database(), self._kept_out, self._source, batch, original, rows)
        if screened.is_clean:
            self._admit(batch, original)
        elif self._source.kind == "documents" and not (screened.batch.erased or screened.blanked):
            self._drop(batch, original)
            self._intake.warnings.append(f"{batch.path} may hold what was erased, so its original is not kept.")
        else:
            self._drop(batch, original)
            self._intake.warnings.append(
                f"{batch.path} holds what was erased: {counted(screened.batch.erased, 'row')} kept out, and "
                f"{screened.blanked:,} blanked in part. Its original is not kept."
            )
        return screened.batch

    def _screen_refused(self, batch: Batch, original: Path) -> None:
        from onetruth.ingest.keeping_out.screening import is_harmless

        if is_harmless(self._kept_out, self._source, original, self._lake.work):
            self._admit(batch, original)

    def _admit(self, batch: Batch, original: Path) -> None:
        if original == self._unscreened(batch.content_hash):
            self._lake.store.take(original_file(batch.content_hash), original)

    def _drop(self, batch: Batch, original: Path) -> None:
        if original == self._unscreened(batch.content_hash):
            original.unlink()
        else:
            self._lake.store.destroy(original_file(batch.content_hash))

    def _keep_original(self, path: str, content_hash: str) -> bool:
        """Copies a file into the lake, where it cannot change while it is read. False if it has changed already."""
        store, kept = self._lake.store, original_file(content_hash)
        if store.exists(kept):
            return True
        try:
            with replacing(self._unscreened(content_hash)) if self._kept_out else store.writing(kept) as draft:
                if _copy(self._file(path), draft) != content_hash:
                    raise FileNotFoundError(path)
        except FileNotFoundError:
            return False
        return True

    def _unscreened(self, content_hash: str) -> Path:
        """Where an original waits, outside the lake, until it is known to hold nothing that was erased."""
        return self._lake.work / "unscreened" / content_hash

    def _file(self, path: str) -> Path:
        return self._inbox.file(self._files.get(path, path))

    def _record(self, batch: Batch, *others: Batch) -> None:
        self._save(batch, *others)
        self._made = [made for made in self._made if made.id != batch.id] + [batch]

    def _save(self, *changed: Batch) -> None:
        batches.save_batches(self._lake.state, *changed)
        ledger = {batch.id: batch for batch in (*self._ledger, *changed)}
        self._ledger = sorted(ledger.values(), key=lambda batch: (batch.sequence, batch.id))


def _copy(origin: Path, target: Path) -> str:
    content = hashlib.sha256()
    with origin.open("rb") as reader, target.open("wb") as writer:
        while block := reader.read(1 << 20):
            content.update(block)
            writer.write(block)
    return content.hexdigest()
