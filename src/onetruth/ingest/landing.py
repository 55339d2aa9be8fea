"""Lands a source's new deliveries in Bronze. A refused delivery is recorded and kept, and stops nothing here."""

import hashlib
from datetime import UTC, datetime
from pathlib import Path

from onetruth.config.sources import Source
from onetruth.errors import Refusal
from onetruth.ingest.arrivals import Arrival, by_name, current_batches, find_arrivals, in_order_of_arrival
from onetruth.ingest.bronze import SYSTEM_COLUMNS, Stamp, write_bronze
from onetruth.ingest.intake import Intake
from onetruth.lake.files import flush, removed_on_failure, replacing
from onetruth.lake.hashes import FileHashes
from onetruth.lake.layout import original_file
from onetruth.state import batches
from onetruth.state.records import PRODUCTION, Batch
from onetruth.values import digest


class Landing:
    def __init__(self, intake: Intake, source: Source) -> None:
        self._intake, self._lake, self._source = intake, intake.lake, source
        self._ledger = batches.ledger(self._lake.state, source.name)
        self._read_key, self._contract_key = digest(source.read), source.contract_key
        self._made: list[Batch] = []

    def land(self, hashes: FileHashes) -> list[Batch]:
        """Returns the batches that it recorded."""
        arrivals = find_arrivals(self._lake.project, self._source, hashes)
        held = {batch.path: batch for batch in self._ledger}
        new = [a for a in arrivals if a.path not in held or held[a.path].content_hash != a.content_hash]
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
        return self._made

    def _receive(self, arrival: Arrival) -> None:
        if not self._keep_original(arrival.path, arrival.content_hash):
            self._intake.warnings.append(f"{arrival.path} is still being written. The next run will land it.")
            return
        number = batches.next_batch_id(self._lake.state)
        batch = Batch(
            id=number,
            source=self._source.name,
            path=arrival.path,
            content_hash=arrival.content_hash,
            sequence=number,
            outcome="copy",
            loaded_at=datetime.now(UTC),
            read_key=self._read_key,
            contract_key=self._contract_key,
        )
        if twin := self._twin(batch):
            cause = f"{batch.path} is a copy of {twin.path} (batch {twin.id}), so it is skipped."
            self._record(batch.model_copy(update={"cause": cause}))
        else:
            self._record(self._read(batch))

    def _twin(self, batch: Batch) -> Batch | None:
        """The delivery under another name that makes this one a copy. A withdrawn one keeps its copies out."""
        if self._source.mode != "append":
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
        return (self._lake.project / batch.path).is_file()

    def _read_again_under_new_settings(self) -> None:
        for batch in current_batches(self._source, self._ledger):
            if not self._is_outdated(batch):
                continue
            if not self._keep_original(batch.path, batch.content_hash):
                self._intake.warnings.append(
                    f"{batch.path} (batch {batch.id}) is gone, so it stays as it was read under the earlier settings."
                )
                keys = {"read_key": self._read_key, "contract_key": self._contract_key}
                self._save(batch.model_copy(update=keys))
            elif batch.outcome == "refused":
                self._record(self._read(batch))
            else:
                again = self._read(batch.model_copy(update={"id": batches.next_batch_id(self._lake.state)}))
                self._record(again, batch.model_copy(update={"outcome": "read_again"}))

    def _is_outdated(self, batch: Batch) -> bool:
        if batch.read_key != self._read_key:
            return True
        if batch.contract_key == self._contract_key:
            return False
        # The contract's names help to find the header, so a batch that no contract has typed gets another reading.
        return not batches.was_typed(self._lake.state, batch.id, PRODUCTION)

    def _read(self, batch: Batch) -> Batch:
        self._intake.progress(f"Landing {batch.path}")
        now = datetime.now(UTC)
        read = {"loaded_at": now, "read_key": self._read_key, "contract_key": self._contract_key}
        known = max((other.columns for other in self._ledger), key=len, default=()) or SYSTEM_COLUMNS
        stamp = Stamp(batch_id=batch.id, system=self._source.system, loaded_at=now)
        original, file = self._lake.path(original_file(batch.content_hash)), self._lake.new_file(self._source.bronze)
        out = self._lake.path(file)
        try:
            with removed_on_failure(out):
                made = write_bronze(self._intake.database(), original, batch.path, self._source, stamp, known, out)
                flush(out)
        except Refusal as refusal:
            return batch.model_copy(
                update=read | {"outcome": "refused", "cause": str(refusal), "file": None, "rows": 0}
            )
        self._intake.warnings.extend(
            note if note.startswith(batch.path) else f"{batch.path}: {note}" for note in made.notes
        )
        rows = {"file": file, "rows": made.rows, "columns": made.columns, "layout": made.layout.model_dump(mode="json")}
        return batch.model_copy(update=read | rows | {"outcome": "landed", "cause": None})

    def _keep_original(self, path: str, content_hash: str) -> bool:
        """Copies a file into the lake, where it cannot change while it is read. False if it has changed already."""
        kept = self._lake.path(original_file(content_hash))
        if kept.exists():
            return True
        try:
            with replacing(kept) as draft:
                if _copy(self._lake.project / path, draft) != content_hash:
                    raise FileNotFoundError(path)
        except FileNotFoundError:
            return False
        return True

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
