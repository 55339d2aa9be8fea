"""Opens one incident for each asset and kind of trouble, and closes it when the trouble is gone."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from onetruth.catalog.impact import impact
from onetruth.errors import UsageError
from onetruth.lake.observation_tables import INCIDENT_EVENTS
from onetruth.lake.observations import observe_all
from onetruth.monitor.anomalies import Anomaly, Past
from onetruth.monitor.findings import Finding
from onetruth.monitor.scene import Scene
from onetruth.quality.schemas import SEVERITIES
from onetruth.state.documents import Documents
from onetruth.state.incidents import Incident, incidents
from onetruth.state.streams import gaps_by_source
from onetruth.values import Value

_MOST_FINDINGS = 20


class Memory(Value):
    last_id: int = 0
    last_look: date | None = None
    series: Mapping[str, Past] = {}
    drift_accepted: Mapping[str, datetime] = {}
    gaps_accepted: Mapping[str, datetime] = {}


@dataclass(frozen=True)
class Changes:
    opened: list[int]
    closed: list[int]


def recall(scene: Scene) -> Memory:
    return Documents(scene.lake.state, "monitor", Memory).get("memory") or Memory()


def accept(scene: Scene, numbers: Sequence[int], anomalies: Sequence[Anomaly]) -> None:
    """Makes what the incidents found the normal state."""
    memory = recall(scene)
    series, drifts, gaps = dict(memory.series), dict(memory.drift_accepted), dict(memory.gaps_accepted)
    standing = {incident.id: incident for incident in incidents(scene.lake.state).all().values()}
    for number in numbers:
        incident = standing.get(number)
        if incident is None or incident.status != "open":
            raise UsageError(f"No incident {number} is open. See those that are with: onetruth monitor")
        if incident.kind == "drift" and incident.asset:
            drifts[incident.asset] = scene.now
        elif incident.kind == "gap" and incident.asset:
            # Only those that it has told of: another may have come since the last look.
            found = (gap for each in gaps_by_source(scene.lake.state).values() for gap in each)
            told = (gap.found_at for gap in found if gap.in_words in incident.findings)
            gaps[incident.asset] = max(told, default=incident.opened_at)
        elif incident.kind == "anomaly":
            own = (incident.asset, *incident.affected)
            series |= {anomaly.series: Past(start=anomaly.since) for anomaly in anomalies if anomaly.asset in own}
        else:
            raise UsageError(
                f"Incident {number} ({incident.kind}) breaks something that was declared, so it closes when the data "
                "or the declaration changes. Only an anomaly, a drift or a gap can be accepted."
            )
    remember(scene, memory.model_copy(update={"series": series, "drift_accepted": drifts, "gaps_accepted": gaps}))


def follow(scene: Scene, findings: Iterable[Finding]) -> Changes:
    found = defaultdict(list)
    for finding in findings:
        found[finding.kind, finding.asset].append(finding)
    records, memory = incidents(scene.lake.state), recall(scene)
    standing = {(each.kind, each.asset): each for each in records.all().values() if each.status == "open"}
    opened, updated = list[Incident](), list[Incident]()
    for key, own in found.items():
        if before := standing.get(key):
            kept = {"opened_at": before.opened_at, "told": before.told}
            updated.append(_incident(scene, before.id, own).model_copy(update=kept))
        else:
            opened.append(_incident(scene, memory.last_id + len(opened) + 1, own))
    ended = {"status": "closed", "closed_at": scene.now}
    closed = [each.model_copy(update=ended) for key, each in standing.items() if key not in found]
    if opened:
        remember(scene, memory.model_copy(update={"last_id": opened[-1].id}))
    records.save({str(each.id): each for each in (*opened, *updated, *closed)})
    events = (
        each.model_dump() | {"event_time": scene.now, "incident": each.id, "event": event}
        for event, listed in (("opened", opened), ("closed", closed))
        for each in listed
    )
    observe_all(scene.lake, INCIDENT_EVENTS, events)
    return Changes([each.id for each in opened], [each.id for each in closed])


def _incident(scene: Scene, number: int, findings: Sequence[Finding]) -> Incident:
    name, assets = findings[0].asset, scene.catalog.assets if scene.catalog else {}
    source = next((source for source in scene.sources if name in (source.bronze, source.silver)), None)
    described = assets.get(name or "")
    affected = impact(scene.catalog, described.name).affected if scene.catalog and described else ()
    # What blocks a release without being about one asset holds them all back.
    tiers = [
        each.tier for each in (findings[0], source, described, *affected, *(() if name else assets.values())) if each
    ]
    owners = [each.owner for each in (findings[0], described, source) if each] + [
        described.steward if described else None
    ]
    texts = list(dict.fromkeys(finding.text for finding in findings))
    if len(texts) > _MOST_FINDINGS:
        texts[_MOST_FINDINGS:] = [f"and {len(texts) - _MOST_FINDINGS:,} more"]
    return Incident(
        id=number,
        kind=findings[0].kind,
        asset=name,
        severity=max((finding.severity for finding in findings), key=SEVERITIES.index),
        tier=min(filter(None, tiers), default=3),
        owner=next(filter(None, owners), None),
        findings=tuple(texts),
        affected=tuple(each.name for each in affected if each.name != name),
        opened_at=scene.now,
    )


def remember(scene: Scene, memory: Memory) -> None:
    Documents(scene.lake.state, "monitor", Memory).save({"memory": memory})
