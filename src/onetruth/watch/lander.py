"""Lands one source for as long as the watch lasts, in a thread of its own."""

import threading
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Protocol, runtime_checkable

from onetruth.config.settings import Settings
from onetruth.config.sources import Source
from onetruth.config.units import length_of
from onetruth.engines.duckdb.database import Database
from onetruth.errors import SourceError
from onetruth.ingest.intake import Intake
from onetruth.ingest.keeping_out.tombstones import KeptOut
from onetruth.ingest.landing import Landing
from onetruth.ingest.live import following
from onetruth.lake.hashes import FileHashes
from onetruth.lake.store import Lake
from onetruth.state.records import PRODUCTION, Batch
from onetruth.values import digest
from onetruth.watch.events import Event, Tell
from onetruth.watch.settling import Mark, Settling
from onetruth.watch.showing import Showing
from onetruth.watch.troubles import Troubles, in_words
from onetruth.words import counted

_PAUSE, _LONGEST_PAUSE, _TURN = 0.5, 60.0, 1.0


@runtime_checkable
class Connecting(Protocol):
    """A follower that can reach its source before the lock is taken, so that a dead host holds up no other."""

    def connect(self) -> None: ...


class Lander:
    def __init__(self, project: Path, source: Source, settings: Settings, tell: Tell) -> None:
        self.source, self.settings, self._tell = source, settings, tell
        self.has_looked = False
        self.batches = 0
        self._lake = Lake(project, lands_only=True)
        self._showing, self._troubles = Showing(source), Troubles(self._lake, tell)
        self._cache = self._lake.cache / "watch" / digest(source.name)
        self._hashes = FileHashes(self._cache)
        self._settling = Settling(project, source, length_of(settings.watch.settle).total_seconds(), self._hashes)
        self._last: object = None
        """What the source held when it last landed."""
        self._follower: following.Follower | None = None
        self._said: set[str] = set()
        self.stop = threading.Event()
        self.thread = threading.Thread(target=self._keep_landing, name=source.name, daemon=True)

    def land(self) -> list[Batch]:
        """One round. Raises what went wrong, after showing what had landed by then."""
        if self.source.is_live:
            return self._poll()
        if self.source.is_remote:
            return self._download()
        whole: Mapping[str, Mark] | None = self._settling.look()
        if whole is None or whole == self._last:
            return []
        self._settling.arrivals()  # which hashes, without the lock
        landed = self.round(lambda intake: Landing(intake, self.source, self._settling, self._showing.parsed).land())
        if self._last is None:  # for the next start, which would otherwise read every file again
            self._hashes.save()
        self._last = whole
        return landed

    def look_again(self) -> None:
        """The same files may now land differently, as after a withdrawal or a licence's renewal."""
        self._last = None

    def round(self, step: Callable[[Intake], list[Batch]]) -> list[Batch]:
        """Has `step` land under the lock, and shows its batches."""
        lake = self._lake
        with lake.landing(), ExitStack() as stack:

            @cache
            def database() -> Database:
                return stack.enter_context(Database(lake.work / "landing", memory_limit=self.settings.memory_limit))

            intake = Intake(
                lake,
                database,
                PRODUCTION,
                str(uuid.uuid4()),
                datetime.now(UTC),
                lambda _: None,
                turn_ends=time.perf_counter() + _TURN,
            )
            landed = [] if self.stop.is_set() else step(intake)
            if landed:
                self._showing.show(intake, landed)
        self.has_looked, self.batches = True, self.batches + len(landed)
        self._report(landed, intake.warnings)
        if problem := intake.source_errors.get(self.source.name):
            raise SourceError(problem)
        return landed

    def _poll(self) -> list[Batch]:
        # The pauses between tries are taken here instead, without the lock.
        source = self.source.model_copy(update={"retries": 0})
        follower = self._follower = self._follower or following.follower_of(source)
        if follower is None:
            self.has_looked = True
            return []
        if isinstance(follower, Connecting):
            follower.connect()
        return self.round(lambda intake: following.poll(intake, source, follower))

    def _download(self) -> list[Batch]:
        from onetruth.ingest.remote.files import RemoteFiles

        # In the cache, where an erasure finds what a kill leaves.
        with RemoteFiles(self.source, self._lake.cache, self._cache / "downloads") as files:
            try:
                held = [
                    (each.path, each.content_hash) for each in files.arrivals()
                ]  # which downloads, without the lock
            except SourceError as error:
                raise SourceError(KeptOut(self._lake).redact(str(error))) from None
            if held == self._last:
                return []
            landed = self.round(lambda intake: Landing(intake, self.source, files, self._showing.parsed).land())
        self._last = held
        return landed

    def _keep_landing(self) -> None:
        is_asked = self.source.is_remote or self.source.kind == "database"
        usual = length_of(self.settings.watch.poll_remote).total_seconds() if is_asked else _PAUSE
        failures = 0
        while not self.stop.is_set():
            started, began = time.thread_time(), time.monotonic()
            try:
                landed = self.land()
                failures, pause = 0, usual - (time.monotonic() - began)
                if not landed:  # a look at a very large folder is given no more than a tenth of the time
                    pause = max(usual, min(10 * (time.thread_time() - started), 3))
                self._troubles.end(self.source.silver)
            except Exception as error:
                failures += 1
                pause = min(2.0 ** min(failures - 1, 10), _LONGEST_PAUSE)
                self._close()
                self._troubles.tell(self.source.silver, self.source.name, in_words(error))
                if failures > self.source.retries:
                    self._troubles.record(self.source.silver, "it cannot be landed", self.source.owner)
                self.has_looked = True
            self.stop.wait(pause)
        self._close()
        if self._last is not None:
            self._hashes.save()

    def _close(self) -> None:
        follower, self._follower = self._follower, None
        if follower:
            with suppress(Exception):
                follower.close()

    def _report(self, landed: list[Batch], warnings: list[str]) -> None:
        name = self.source.name
        if landed:
            what = (
                f"{landed[0].path} (batch {landed[0].id})"
                if len(landed) == 1
                else counted(len(landed), "batch", "batches")
            )
            rows = counted(sum(batch.rows for batch in landed), "row")
            self._tell(Event(kind="landed", subject=name, message=f"{rows} from {what}"))
        causes = [batch.cause for batch in landed if batch.cause]
        for warning in (each for each in dict.fromkeys((*causes, *warnings)) if each not in self._said):
            self._tell(Event(kind="warning", subject=name, message=warning))
        self._said = {*causes, *warnings}
