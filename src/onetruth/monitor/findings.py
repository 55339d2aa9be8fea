"""What is wrong now. A finding may leave the project, so it names no value."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from onetruth.engines.duckdb.observed import DriftEvent, drift_events
from onetruth.ingest.arrivals import current_batches
from onetruth.lake.freshness import age_if_overdue
from onetruth.lake.observation_tables import SCHEMA_DRIFT_EVENTS
from onetruth.monitor.anomalies import Anomaly
from onetruth.monitor.scene import Scene
from onetruth.pipeline.scheduled import pipelines_of
from onetruth.quality.drift import schema_of_asset, schema_of_batch
from onetruth.quality.planning import upstream
from onetruth.quality.schemas import Schema
from onetruth.state.batches import ledger
from onetruth.state.checkpoints import orphaned_slots
from onetruth.state.incidents import Kind
from onetruth.state.pipelines import Standing, standings, troubles
from onetruth.state.streams import gaps_by_source
from onetruth.words import counted

# A failure's own message may quote a value, so an alert has only these words.
_BLOCKS = {
    "delivery": "a delivery is refused or missing",
    "error": "the build fails",
    "choice": "the run needs a decision",
    "erased": "someone who was erased is back",
}
_DRIFTS = {
    "added": "the column {column} was added",
    "renamed": "the column {previous_name} was renamed to {column}",
    "widened": "the column {column} was widened from {old_type} to {new_type}",
    "dropped": "the column {column} was dropped",
    "retyped": "the column {column} changed from {old_type} to {new_type}",
}


@dataclass(frozen=True)
class Finding:
    kind: Kind
    asset: str | None
    severity: str
    text: str
    owner: str | None = None
    tier: int | None = None
    """For what is about no asset of the Catalog."""


def blocks(scene: Scene) -> Iterator[Finding]:
    for failure in scene.last_run.failures if scene.last_run else ():
        cause = _BLOCKS.get(failure.kind) or f"{failure.check or failure.kind} fails"
        yield Finding("blocked", failure.asset, "error", f"blocks the release: {cause}", failure.owner)


def warning_checks(scene: Scene) -> Iterator[Finding]:
    blocking = {(failure.asset, failure.check) for failure in scene.last_run.failures} if scene.last_run else set()
    for result in scene.results():
        if result.status in ("warned", "error") and (result.asset, result.check) not in blocking:
            how = "warns" if result.status == "warned" else "cannot be run"
            yield Finding("check", result.asset, "warning", f"the check {result.check} {how}")


def overdue(scene: Scene) -> Iterator[Finding]:
    for name, asset in scene.contents.assets.items():
        # A source's SLA is on both its tables, and is broken once.
        if asset.kind != "bronze" and (age := age_if_overdue(scene.lake.state, asset, scene.now)):
            words = f"its newest data is {_spelt(age)} old, and its SLA is {asset.freshness}"
            yield Finding("freshness", name, "error", words)


def lagging(scene: Scene) -> Iterator[Finding]:
    state = scene.lake.state
    for pipeline in (each for each in scene.decisions.pipelines if each.lag):
        standing = standings(state).get(pipeline.name) or Standing(started_at=scene.now)
        since = standing.waiting_since(state)
        if since and pipeline.lag and (age := scene.now - since) > pipeline.lag:
            words = f"a batch has waited {_spelt(age)} for its release, and the target lag is {pipeline.target_lag}"
            yield Finding("lag", f"pipeline.{pipeline.name}", "error", words, pipeline.owner, tier=2)


def gaps(scene: Scene, accepted: Mapping[str, datetime]) -> Iterator[Finding]:
    """Lost messages never come back, so a gap stands until it is accepted."""
    logs = [source for source in scene.sources if source.kafka or source.postgres]
    found = gaps_by_source(scene.lake.state) if logs else {}
    for source in logs:
        for gap in found.get(source.name, ()):
            if source.silver not in accepted or gap.found_at > accepted[source.silver]:
                yield Finding("gap", source.silver, "error", gap.in_words)


def slots(scene: Scene) -> Iterator[Finding]:
    captured = {source.name for source in scene.sources if source.postgres}
    for name, words in orphaned_slots(scene.lake.state, captured).items():
        yield Finding("slot", f"source.{name}", "error", words, tier=2)


def watch_troubles(scene: Scene) -> Iterator[Finding]:
    known = {source.silver for source in scene.sources} | {f"pipeline.{p.name}" for p in pipelines_of(scene.decisions)}
    for name, trouble in troubles(scene.lake.state).all().items():
        if name in known and trouble.until > scene.now:
            yield Finding("watch", name, "error", trouble.words, trouble.owner, tier=2)


def first_anomalies(scene: Scene, anomalies: Sequence[Anomaly]) -> Iterator[Finding]:
    """One downstream of another is its effect, and is in that incident's list of what is affected."""
    troubled = {anomaly.asset for anomaly in anomalies}
    effects = {name for name in troubled if scene.catalog and not troubled.isdisjoint(upstream(scene.catalog, name))}
    for anomaly in anomalies:
        if anomaly.asset not in effects:
            yield Finding("anomaly", anomaly.asset, "error", anomaly.in_words)


def drifts(scene: Scene, accepted: Mapping[str, datetime]) -> Iterator[Finding]:
    """A change stands until it is undone or accepted, or has been so for as long as the baseline."""
    first = scene.now - timedelta(days=scene.settings.monitoring.baseline_days)
    rows, by_column = scene.reader.rows(SCHEMA_DRIFT_EVENTS), defaultdict(list)
    for event in drift_events(scene.reader.database, rows, scene.environment, first):
        if event.asset not in accepted or event.at > accepted[event.asset]:
            by_column[event.asset, frozenset(filter(None, (event.column, event.previous_name)))].append(event)
    schemas = {asset: _schema(scene, asset) for asset, _ in by_column}
    for (asset, _), events in by_column.items():
        if _is_undone(events[0], schemas[asset]):
            continue
        for event in events:
            if event.severity != "info":
                yield Finding("drift", asset, event.severity, _drift_in_words(event))


def _is_undone(event: DriftEvent, schema: Schema | None) -> bool:
    if event.column is None:
        return schema is not None
    return (schema or {}).get(event.previous_name or event.column) == event.old_type


def _drift_in_words(event: DriftEvent) -> str:
    if event.column is None:
        return "it was dropped"
    # An enum's type lists its values.
    types = {key: "an enum" for key in ("old_type", "new_type") if "ENUM(" in (getattr(event, key) or "")}
    return _DRIFTS[event.change].format(**event._asdict() | types)


def _schema(scene: Scene, name: str) -> Schema | None:
    for source in scene.sources:
        if source.bronze == name:
            landed = [b for b in current_batches(source, ledger(scene.lake.state, source.name)) if b.file]
            return schema_of_batch(landed[-1]) if landed else None
    return schema_of_asset(scene.contents.assets[name]) if name in scene.contents.assets else None


def _spelt(age: timedelta) -> str:
    seconds = int(age.total_seconds())
    units = (("day", 86_400), ("hour", 3_600), ("minute", 60))
    return next(
        (counted(seconds // size, unit) for unit, size in units if seconds >= 2 * size), counted(seconds, "second")
    )
