"""Where records are lost, what the checks found, and what is open."""

from collections.abc import Callable, Mapping
from typing import Any

from onetruth.engines.duckdb import showing
from onetruth.errors import Refusal, UsageError
from onetruth.lake.dead_letters import DEAD_LETTERS
from onetruth.lake.observation_tables import (
    INCIDENT_EVENTS,
    OBSERVABILITY_METRICS,
    QUALITY_RESULTS,
    SCHEMA_DRIFT_EVENTS,
)
from onetruth.server.replies import Declined
from onetruth.server.site.observations import charts_of, check_results, waterfalls
from onetruth.server.site.viewer import Viewer
from onetruth.server.site.visit import Page, Visit
from onetruth.state.incidents import Incident, incidents
from onetruth.state.records import PRODUCTION

Values = dict[str, Any]
_WORST_FIRST = ("error", "failed", "quarantined", "warned")


def quality(visit: Visit) -> Page:
    has_waterfall = visit.viewer.reads(QUALITY_RESULTS.name, OBSERVABILITY_METRICS.name)
    tab = visit.subject or ("waterfall" if has_waterfall else "incidents")
    if tab not in _TABS:
        raise Declined(404, "There is no such page.")
    try:
        if tab != "incidents" or not visit.viewer.has_rows:  # the very first run can be blocked
            visit.viewer.require_rows()
        values = {"problem": None, **_TABS[tab](visit)}
    except (Refusal, UsageError) as error:
        values = {"problem": str(error)}
    return Page(f"quality/{tab.replace('-', '_')}", "Quality", {"tab": tab, "tabs": list(_TABS), **values})


def open_incidents(viewer: Viewer) -> list[Incident]:
    """A receipt tells any reader that there is one. What it found is for those who could query that."""
    if not viewer.has_rows or not viewer.served.lake.exists:
        return []
    found, known = [], viewer.catalog.assets
    for each in incidents(viewer.served.lake.state).all().values():
        if each.status == "open" and (viewer.is_operator or each.asset in known):
            is_told = viewer.reads(INCIDENT_EVENTS.name) and viewer.sees_clearly(each.asset)
            affected = tuple(name for name in each.affected if viewer.is_operator or name in known)
            found.append(each.model_copy(update={"findings": each.findings if is_told else (), "affected": affected}))
    return sorted(found, key=lambda each: (each.tier, -each.id))


def _waterfall(visit: Visit) -> Values:
    visit.viewer.require(QUALITY_RESULTS.name, OBSERVABILITY_METRICS.name)
    return {"sources": sorted(waterfalls(visit.viewer), key=lambda each: (not each.drop_starts_at, each.source))}


def _checks(visit: Visit) -> Values:
    visit.viewer.require(QUALITY_RESULTS.name)
    results = check_results(visit.viewer)
    troubled = [each for status in _WORST_FIRST for each in results if each.status == status]
    others = [each for each in results if each.status not in _WORST_FIRST]
    return {"results": [*troubled, *others[:200]], "total": len(results), "troubled": len(troubled)}


def _metrics(visit: Visit) -> Values:
    viewer = visit.viewer
    viewer.require(OBSERVABILITY_METRICS.name)
    stored = (each for each in viewer.catalog.assets.values() if each.layer in ("gold", "silver"))
    tables = (each for each in stored if each.materialized not in ("view", "ephemeral"))
    names = [
        each.name for each in sorted(tables, key=lambda each: (each.tier, each.name)) if viewer.sees_clearly(each.name)
    ]
    odd = (each.asset for each in open_incidents(viewer) if each.kind == "anomaly" and each.asset in names)
    chosen = visit.one("asset") or next(odd, None) or next(iter(names), None)
    return {"names": names, "chosen": chosen, "charts": charts_of(viewer, viewer.asset(chosen)) if chosen else []}


def _drift(visit: Visit) -> Values:
    visit.viewer.require(SCHEMA_DRIFT_EVENTS.name)
    return {"events": visit.viewer.project.sql(showing.drift(PRODUCTION)).rows}


def _dead_letters(visit: Visit) -> Values:
    visit.viewer.require(DEAD_LETTERS)
    sql, source = visit.viewer.project.sql, visit.one("source")
    return {
        "causes": sql(showing.dead_letter_causes()).rows,
        "source": source,
        "result": sql(showing.dead_letters(source)),
    }


def _incidents(visit: Visit) -> Values:
    viewer = visit.viewer
    is_told = viewer.release and viewer.reads(INCIDENT_EVENTS.name)
    events = viewer.project.sql(showing.incident_events()).rows if is_told else []
    return {"incidents": open_incidents(viewer), "events": events}


_TABS: Mapping[str, Callable[[Visit], Values]] = {
    "waterfall": _waterfall,
    "checks": _checks,
    "metrics": _metrics,
    "drift": _drift,
    "dead-letters": _dead_letters,
    "incidents": _incidents,
}
