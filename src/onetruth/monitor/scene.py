"""What one look at a project sees."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from onetruth.catalog.model import Catalog
from onetruth.catalog.stored import load_catalog
from onetruth.config.governance import Decisions, load_governance
from onetruth.config.settings import Settings, load_settings
from onetruth.config.sources import Source
from onetruth.engines.duckdb.observed import LatestResult, latest_results
from onetruth.lake.catalogs import read_catalog
from onetruth.lake.history import current_release
from onetruth.lake.observation_tables import QUALITY_RESULTS
from onetruth.lake.observations import Reader, reading
from onetruth.lake.store import Lake
from onetruth.pipeline.results import RunResult, last_run
from onetruth.state import releases
from onetruth.state.records import Contents, Release


@dataclass(frozen=True)
class Scene:
    lake: Lake
    environment: str
    now: datetime
    settings: Settings
    decisions: Decisions
    release: Release | None
    contents: Contents
    catalog: Catalog | None
    last_run: RunResult | None
    reader: Reader

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.decisions.sources

    def results(self) -> list[LatestResult]:
        """Of each check that the release has, on the release's own rows, and of each that blocks the next one."""
        run = self.last_run if self.last_run and self.last_run.failures else None
        blocking = {(failure.asset, failure.check) for failure in run.failures} if run else set()
        kept = {test for test in self.contents.tests if test.startswith("check.")}
        kept |= {test.split(".")[2 + test.startswith("unit_test.")] for test in self.contents.tests.keys() - kept}
        rows, inputs = self.reader.rows(QUALITY_RESULTS), {recipe.key for recipe in self.contents.tests.values()}
        return [
            result
            for result in latest_results(self.reader.database, rows, inputs, run.run_id if run else None)
            if (result.asset, result.check) in blocking
            or not kept.isdisjoint((result.check, f"check.{result.asset}.{result.check}"))
        ]


@contextmanager
def looking(lake: Lake, environment: str, now: datetime) -> Iterator[Scene]:
    """Takes no writer lock, so it never waits for a run."""
    state = lake.state
    settings, decisions = load_settings(lake.project), load_governance(lake.project).decisions
    with reading(lake, settings.memory_limit) as reader:
        release = current_release(state, environment)
        contents = releases.contents(state, release)
        reader.hold(file for asset in contents.assets.values() if asset.table for file in asset.table.files)
        catalog = load_catalog(read_catalog(lake, release.catalog)) if release else None
        run = last_run(lake, environment)
        yield Scene(lake, environment, now, settings, decisions, release, contents, catalog, run, reader)
