"""Profiles the tables that have changed since they were last profiled, and the batches that are new in them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from fnmatch import fnmatchcase

from onetruth.config.monitoring import Monitoring
from onetruth.config.units import length_of
from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.profiles import Statistic, of_batch, profile, profile_days
from onetruth.engines.duckdb.relations import select_all
from onetruth.errors import OnetruthError
from onetruth.lake.dead_letters import RunStamp
from onetruth.lake.mounting import mount, mounted_name
from onetruth.lake.observation_tables import OBSERVABILITY_METRICS
from onetruth.lake.observations import observe_all
from onetruth.lake.store import Lake
from onetruth.state.batches import batches_by_id
from onetruth.state.documents import Documents
from onetruth.state.records import Asset
from onetruth.values import Value, digest

_MOST_BATCHES = 100


class Profiled(Value):
    """What an asset's last profile covered."""

    stamp: str
    last_batch: int = 0
    days: Mapping[str, str] = {}
    """A hash of each day's statistics."""


@dataclass(frozen=True)
class Profiler:
    lake: Lake
    database: Database
    settings: Monitoring
    run: RunStamp
    assets: Mapping[str, Asset]

    def profile_changed(self, progress: Callable[[str], None]) -> list[str]:
        """Returns a warning for each asset that could not be profiled. The next run with work tries it again."""
        records = Documents(self.lake.state, "profiled", Profiled)
        known, warnings = records.all(), []
        rows: list[dict[str, object]] = []
        done: dict[str, Profiled | None] = {}
        for name, asset in self.assets.items():
            key = f"{self.run.environment}/{name}"
            last = known.get(key)
            if not self._is_due(asset, last or known.get(f"prod/{name}")):
                continue
            progress(f"Profiling {name}")
            try:
                found, done[key] = self._profile(asset, last)
                rows += found
            except OnetruthError as error:
                # DuckDB's own words may quote a value, and only the operator reads a run's warnings.
                warnings.append(f"{name} could not be profiled: {str(error).splitlines()[0]}")
        observe_all(self.lake, OBSERVABILITY_METRICS, rows)
        records.save(done)
        unknown = (name for name in self.settings.partitions if name.lower() not in self.assets)
        return warnings + [
            f'monitoring.partitions names no asset: "{name}". Write it as layer.name.' for name in unknown
        ]

    def _is_due(self, asset: Asset, last: Profiled | None) -> bool:
        spared = any(fnmatchcase(asset.name, pattern.lower()) for pattern in self.settings.unprofiled)
        return not spared and (last is None or last.stamp != asset.stamp)

    def _profile(self, asset: Asset, last: Profiled | None) -> tuple[list[dict[str, object]], Profiled]:
        mount(self.lake, self.database, self.assets, [asset.name])
        rows = select_all(mounted_name(asset.name))
        landed = asset.kind in ("bronze", "source")
        columns = [column for column in asset.columns if not (landed and column.name.startswith("_"))]
        whole = list(profile(self.database, rows, columns, self._size(asset)))
        found = self._rows(asset, whole, None)
        new = [number for number in asset.batches if landed and number > (last.last_batch if last else 0)]
        for batch in batches_by_id(self.lake.state, new[-_MOST_BATCHES:]):
            alone = len(asset.batches) == 1
            own = whole if alone else profile(self.database, of_batch(rows, batch.id), columns, batch.rows)
            found += self._rows(asset, list(own), batch.id)
        days = dict(self._days(asset, rows, columns))
        marks = {day: digest(sorted(map(_rounded, own))) for day, own in days.items()}
        for day, own in days.items():
            found += self._rows(asset, own, None) if not last or last.days.get(day) != marks[day] else []
        return found, Profiled(stamp=asset.stamp, last_batch=max([last.last_batch if last else 0, *new]), days=marks)

    def _days(self, asset: Asset, rows: str, columns: Sequence[Column]) -> Iterator[tuple[str, list[Statistic]]]:
        by_day = defaultdict(list)
        for name, column in self.settings.partitions.items():
            if name.lower() == asset.name:
                first = self.run.at.date() - timedelta(days=length_of(self.settings.keep.observations).days)
                for statistic in profile_days(self.database, rows, columns, column, first):
                    by_day[str(statistic.day)].append(statistic)
        yield from sorted(by_day.items())

    def _size(self, asset: Asset) -> int:
        """A view is taken to be as large as the largest table under it."""
        if asset.table:
            return asset.table.rows
        return max((self._size(self.assets[name]) for _, name in asset.bindings), default=0)

    def _rows(self, asset: Asset, statistics: Sequence[Statistic], batch: int | None) -> list[dict[str, object]]:
        shared = {"measured_at": self.run.at, "run_id": self.run.run_id, "environment": self.run.environment}
        place = {**shared, "asset": asset.name, "layer": asset.name.partition(".")[0], "batch_id": batch}
        return [
            {**place, "partition_day": s.day, "column_name": s.column, "metric": s.metric, "value": s.value}
            for s in statistics
        ]


def _rounded(statistic: Statistic) -> str:
    """A mean's last digits depend on the order of the rows."""
    return f"{statistic.column} {statistic.metric} {statistic.value:.10g}"
