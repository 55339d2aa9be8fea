"""Shows new batches in Bronze and the dead letters. A stream's cost the same however many came before them."""

from collections.abc import Sequence
from contextlib import suppress

from onetruth.catalog.model import Catalog
from onetruth.catalog.stored import load_catalog
from onetruth.config.sources import Source
from onetruth.errors import Refusal
from onetruth.ingest.arrivals import current_batches
from onetruth.ingest.bronze import SYSTEM_COLUMNS
from onetruth.ingest.deriving import type_batch
from onetruth.ingest.expectations import Expectation
from onetruth.ingest.intake import Intake
from onetruth.ingest.scoring import score_delivery
from onetruth.ingest.streams import as_stream, since_reset
from onetruth.lake.catalogs import read_catalog
from onetruth.lake.dead_letters import point_dead_letters
from onetruth.lake.packs import packed, unpacked
from onetruth.lake.tables import point_live
from onetruth.pipeline.observing import record_drift_of
from onetruth.state import batches, pointers, releases
from onetruth.state.records import PRODUCTION, Batch


class Showing:
    """For the holder of the landing lock. What it leaves undone, also when killed, the next run does."""

    def __init__(self, source: Source) -> None:
        self._source, self._expectation = source, Expectation(source)
        self.parsed = None if source.is_stream else dict[str, Batch]()
        """The ledger of a source whose every round needs it."""

    def show(self, intake: Intake, landed: Sequence[Batch]) -> None:
        def catalog() -> Catalog | None:
            release = releases.current(intake.lake.state, PRODUCTION)
            return load_catalog(read_catalog(intake.lake, release.catalog)) if release else None

        ledger = self._add(intake, landed) or self._point(intake)
        record_drift_of(intake, self._source, ledger, landed, catalog)
        new = {batch.id for batch in landed}
        counting = since_reset(current_batches(self._source, ledger))
        self._type(intake, ledger, [batch for batch in counting if batch.id in new and batch.file])

    def _add(self, intake: Intake, landed: Sequence[Batch]) -> list[Batch] | None:
        """If Bronze ends with the batch before these, adds them. Gives that much of the ledger."""
        lake, name = intake.lake, self._source.bronze
        # A batch that is decoded again takes the path, and so the place, of an earlier one.
        if not (self._source.is_stream and all(batch.path.endswith(f" #{batch.id}") for batch in landed)):
            return None
        before, live = batches.batch_before(lake.state, landed[0]), pointers.live(lake.state, PRODUCTION).get(name)
        if not (before and live and unpacked(lake, live.files[-1:])[-1:] == [before.file]):
            return None
        columns, files = landed[-1].columns, [*live.files, *(batch.file for batch in landed if batch.file)]
        rows = live.rows + sum(batch.rows for batch in landed)
        point_live(lake, PRODUCTION, name, columns, packed(lake, intake.database, name, columns, files), rows)
        return [before, *landed]

    def _point(self, intake: Intake) -> list[Batch]:
        lake, name = intake.lake, self._source.bronze
        ledger = batches.ledger(lake.state, self._source.name, self.parsed)
        current = current_batches(self._source, ledger)
        columns = max((batch.columns for batch in ledger), key=len, default=()) or SYSTEM_COLUMNS
        files = packed(lake, intake.database, name, columns, [batch.file for batch in current if batch.file])
        point_live(lake, PRODUCTION, name, columns, files, sum(batch.rows for batch in current))
        return ledger

    def _type(self, intake: Intake, ledger: Sequence[Batch], new: Sequence[Batch]) -> None:
        """Now, so that a pipeline that seldom runs has no backlog to work off while it holds up landing."""
        if not new:
            return
        source, made = self._source, []
        contract = as_stream(source, since_reset(ledger)) if source.is_stream else source
        columns = max((batch.columns for batch in ledger), key=len)
        for batch in new:
            with suppress(Refusal):  # the run sees every batch, and either settles it or says why not
                made.append(typed := type_batch(intake, source, batch, columns, contract))
                problem = self._expectation.unmet(batch.path, typed.accepted + batch.erased, typed.rejected)
                score_delivery(intake, source, batch, typed, is_met=not problem)
        if any(typed.rejected for typed in made):
            point_dead_letters(intake.lake, intake.database, PRODUCTION, made, adds=True)
