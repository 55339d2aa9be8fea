"""The loop: keeps a lander for each source, and starts the jobs that are due."""

import threading
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from onetruth.config.governance import Decisions, governance_files, load_governance
from onetruth.config.settings import FILE, Settings, load_settings
from onetruth.config.units import length_of
from onetruth.errors import OnetruthError, UsageError
from onetruth.lake.store import Lake
from onetruth.lake.tables import warm_up
from onetruth.pipeline.context import require_dbt_project
from onetruth.pipeline.inputs import project_files
from onetruth.pipeline.scheduled import pipelines_of
from onetruth.state import releases
from onetruth.state.batches import count_withdrawn
from onetruth.state.records import PRODUCTION
from onetruth.watch.events import Event, Summary, Tell
from onetruth.watch.job import Job
from onetruth.watch.lander import Lander
from onetruth.watch.timetable import Timetable
from onetruth.watch.troubles import Troubles, in_words
from onetruth.words import counted

_TICK, _READ_EVERY, _FIRST_LOOK, _GRACE = 0.25, 2.0, 60.0, 8.0
"""In seconds. The grace is below the ten that a container is usually given."""


def watch(lake: Lake, stop: threading.Event, tell: Tell) -> Summary:
    require_dbt_project(lake.project)
    settings, decisions = load_settings(lake.project), load_governance(lake.project).decisions
    lake.ensure_state()

    def refuse() -> None:
        where = f"on the lake at {lake.store.root}" if lake.is_shared else f"in {lake.project}"
        raise UsageError(f"Another `onetruth watch` is running {where}. Stop that one first.")

    # Each landing and run takes locks of its own, so losing this one does no harm.
    with lake.state.locked("watch", refuse, fences=False):
        if lake.has_moved:
            with lake.writer(lambda _: None):
                pass  # which points the Iceberg metadata at the new place
        warm_up()
        return _Watch(lake, settings, decisions, tell).until(stop)


class _Watch:
    def __init__(self, lake: Lake, settings: Settings, decisions: Decisions, tell: Tell) -> None:
        self._lake, self._settings, self._decisions, self._listener = lake, settings, decisions, tell
        self._telling, self._counts = threading.Lock(), Counter[str]()
        self._timetable, self._troubles = Timetable(lake.state), Troubles(lake, self._tell)
        self._landers: dict[str, Lander] = {}
        self._retired: list[Lander] = []
        self._writer: Job | None = None
        self._monitor: Job | None = None
        self._said: dict[tuple[str, str], set[tuple[str, str]]] = {}
        self._blocked: set[str] = set()
        self._inputs: dict[str, object] = {}
        self._is_valid = True
        now = time.monotonic()
        self._read_at, self._first_look_by = now, now + _FIRST_LOOK
        self._monitor_at, self._collected = now, now

    def until(self, stop: threading.Event) -> Summary:
        started = datetime.now(UTC)
        sources, pipelines = len(self._decisions.sources), len(pipelines_of(self._decisions))
        self._tell(Event(kind="started", message=f"{counted(sources, 'source')}, {counted(pipelines, 'pipeline')}"))
        try:
            while not stop.is_set():
                try:
                    self._tick()
                except (OnetruthError, OSError) as error:  # a full disk, or a busy database, may pass
                    self._troubles.tell("watch", None, in_words(error))
                stop.wait(_TICK)
        finally:
            cut_short = self._stop()
        return Summary(
            started_at=started,
            stopped_at=datetime.now(UTC),
            batches=sum(lander.batches for lander in (*self._retired, *self._landers.values())),
            releases=self._counts["published"],
            errors=self._counts["error"],
            cut_short=cut_short,
        )

    def _tick(self) -> None:
        now, project = time.monotonic(), self._lake.project
        if now >= self._read_at:
            self._read_at = now + _READ_EVERY
            self._follow_project()
        if self._writer and (events := self._writer.outcome()):
            job, self._writer = self._writer, None
            self._finish(job, events)
        if self._monitor and (events := self._monitor.outcome()):
            job, self._monitor = self._monitor, None
            self._finish(job, events)
        # Otherwise the first run would be blocked for want of deliveries that are about to land.
        is_ready = now > self._first_look_by or all(lander.has_looked for lander in self._landers.values())
        if not self._writer and self._is_valid and is_ready:
            if now - self._collected > length_of(self._settings.watch.gc_every).total_seconds():
                self._writer = Job(project, "gc")
            elif due := self._timetable.due(pipelines_of(self._decisions), datetime.now(UTC)):
                self._timetable.begin(due.name, datetime.now(UTC))
                self._writer = Job(project, "run", due.name)
        if not self._monitor and now >= self._monitor_at and is_ready:
            self._monitor_at = now + length_of(self._settings.watch.monitor_every).total_seconds()
            self._monitor = Job(project, "monitor")

    def _finish(self, job: Job, events: list[Event]) -> None:
        last, before = events[-1], self._said.get((job.task, job.subject), set())
        self._said[job.task, job.subject] = {(event.kind, event.message) for event in events}
        for event in events:
            if event.kind != "unchanged" and (event.kind, event.message) not in before:
                self._tell(event)
        if job.task == "gc":
            self._collected = time.monotonic()
        if job.task != "run":
            return
        name, is_stuck = job.subject, last.kind in ("blocked", "error")
        if last.kind == "error":
            self._timetable.fail(name)
            owner = next((each.owner for each in self._decisions.pipelines if each.name == name), None)
            self._troubles.record(f"pipeline.{name}", "it cannot be run", owner)
        else:
            self._troubles.end(f"pipeline.{name}")
        if is_stuck != (name in self._blocked):
            self._blocked ^= {name}
            self._monitor_at = 0

    def _follow_project(self) -> None:
        """While a file is invalid, landing goes on as it was last told, and nothing is published."""
        project, before = self._lake.project, self._inputs
        self._inputs = self._look_at_inputs()
        # A path that is watched for the first time is no change.
        if not before or any(before.get(key, mark) != mark for key, mark in self._inputs.items()):
            self._timetable.outdate()
            for lander in self._landers.values():
                lander.look_again()
            was_valid = self._is_valid
            try:
                self._settings, self._decisions = load_settings(project), load_governance(project).decisions
                self._is_valid = True
                self._troubles.end("files")
            except OnetruthError as error:
                self._is_valid = False
                self._troubles.tell("files", None, str(error))
            if self._is_valid != was_valid:
                self._monitor_at = 0
        wanted = {source.name: source for source in self._decisions.sources}
        for name, lander in list(self._landers.items()):
            if (lander.source, lander.settings) != (wanted.get(name), self._settings):
                lander.stop.set()
                self._retired.append(self._landers.pop(name))
        for name in (name for name in wanted if name not in self._landers):
            self._landers[name] = Lander(project, wanted[name], self._settings, self._tell)
            self._landers[name].thread.start()
            self._first_look_by = time.monotonic() + _FIRST_LOOK

    def _look_at_inputs(self) -> dict[str, object]:
        project, release = self._lake.project, releases.current(self._lake.state, PRODUCTION)
        paths = release.inputs.watch.paths if release else ("dbt_project.yml", "models", "macros", "tests", "seeds")
        code = {f"code {path}": _marks([project / file for file in project_files(project, path)]) for path in paths}
        decisions = _marks([project / FILE, *governance_files(project)])
        return {**code, "decisions": decisions, "withdrawn": count_withdrawn(self._lake.state)}

    def _stop(self) -> list[str]:
        deadline, landers = time.monotonic() + _GRACE, [*self._retired, *self._landers.values()]
        jobs = [job for job in (self._writer, self._monitor) if job]
        for lander in landers:
            lander.stop.set()
        for job in jobs:
            job.interrupt()
        for job in jobs:
            job.end(max(0, deadline - time.monotonic()))
        for lander in landers:
            lander.thread.join(max(0, deadline - time.monotonic()))
        return [lander.source.name for lander in landers if lander.thread.is_alive()]

    def _tell(self, event: Event) -> None:
        with self._telling:
            self._counts[event.kind] += 1
            self._listener(event)


def _marks(files: list[Path]) -> dict[Path, tuple[int, int]]:
    marks = {}
    for file in files:
        with suppress(OSError):
            if file.is_file():
                status = file.stat()
                marks[file] = (status.st_size, status.st_ctime_ns)
    return marks
