"""The releases, and what changed in each."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from onetruth.catalog.model import Asset, Catalog
from onetruth.catalog.stored import load_catalog
from onetruth.lake.catalogs import read_catalog
from onetruth.pipeline.results import last_run
from onetruth.server.replies import Declined
from onetruth.server.site.viewer import EVERYTHING, Viewer
from onetruth.server.site.visit import Page, Visit, whole_number
from onetruth.state import releases as stored
from onetruth.state.records import PRODUCTION, Release

_PER_PAGE = 50
_DECIDED = ("owner", "steward", "domain", "tier", "certified", "contract", "deprecation_date")


@dataclass(frozen=True)
class Change:
    asset: str
    what: list[str]
    rows: tuple[int | None, int | None]
    """Before and after, where the viewer could count them."""


@dataclass(frozen=True)
class Blocked:
    at: datetime
    assets: list[str]


def blocked_run(viewer: Viewer) -> Blocked | None:
    """It is told at once, whether or not `monitor` has looked since."""
    run = last_run(viewer.served.lake, PRODUCTION) if viewer.has_rows else None
    if run is None or run.status != "blocked" or run.release != viewer.release:
        return None
    named = dict.fromkeys(each.asset for each in run.failures if each.asset)
    assets = [name for name in named if viewer.is_operator or name in viewer.catalog.assets]
    return Blocked(run.started_at, assets) if assets or viewer.reads(EVERYTHING) else None


def releases(visit: Visit) -> Page:
    viewer = visit.viewer
    if not viewer.has_rows:
        viewer.require_rows()
    every = stored.history(viewer.served.lake.state, PRODUCTION)
    if not visit.subject:
        number = visit.number("page")
        shown = [(each, _built(viewer, each)) for each in every[(number - 1) * _PER_PAGE : number * _PER_PAGE]]
        listed = {"releases": shown, "number": number, "has_more": number * _PER_PAGE < len(every)}
        return Page("releases", "Releases", {**listed, "blocked": blocked_run(viewer)})
    by_id = {each.id: each for each in every}
    if (release := by_id.get(whole_number(visit.subject))) is None:
        raise Declined(404, f"Release {visit.subject} is not kept.")
    parent = by_id.get(release.parent or 0)
    values = viewer.kept(("release", release.id, parent and parent.id), lambda: _compared(viewer, release, parent))
    return Page("release", f"Release {release.id}", {"release": release, "parent": parent, **values})


def _built(viewer: Viewer, release: Release) -> list[str]:
    return [name for name in release.built if viewer.is_operator or name in viewer.catalog.assets]


def _compared(viewer: Viewer, release: Release, parent: Release | None) -> dict[str, object]:
    """A parent that is no longer kept leaves only what was built to be told."""
    lake, built = viewer.served.lake, set(release.built)
    after = load_catalog(read_catalog(lake, release.catalog))
    before = (
        load_catalog(read_catalog(lake, parent.catalog)) if parent else after if release.parent else Catalog(format=0)
    )
    old, new = (stored.contents(lake.state, each).assets for each in (parent, release))
    changes = []
    for name in sorted({*before.assets, *after.assets}):
        if viewer.is_operator or name in viewer.catalog.assets:
            tables = [side[name].table if name in side else None for side in (old, new)]
            is_counted = viewer.is_operator or _could_count(viewer, name, (parent, release))
            first, last = (table.rows if table and is_counted else None for table in tables)
            what = list(_differences(before.assets.get(name), after.assets.get(name)))
            if what or name in built or (parent and first != last):
                changes.append(Change(name, what, (first, last)))
    known = {batch.id for batch in before.batches}
    told = {batch.id for batch in viewer.catalog.batches}
    landed = [each for each in after.batches if each.id not in known and (viewer.is_operator or each.id in told)]
    changes.sort(key=lambda each: (not each.what, each.rows[0] == each.rows[1]))
    return {"changes": changes, "landed": landed}


def _could_count(viewer: Viewer, name: str, sides: tuple[Release | None, ...]) -> bool:
    """An older release is judged along its own lineage."""
    assert viewer.reader
    door = viewer.served.door
    with door.lock:
        policies = [door.policies.of(each, each.id == viewer.release) for each in sides if each]
    sights = (policy.sight(viewer.reader, name) for policy in policies if name in policy.catalog.assets)
    return not any(sight.denied or sight.filters for sight in sights)


def _differences(before: Asset | None, after: Asset | None) -> Iterator[str]:
    if before is None or after is None:
        yield "new" if after else "removed"
        return
    for key in (key for key in _DECIDED if getattr(before, key) != getattr(after, key)):
        yield f"{key.replace('_', ' ')}: {_said(getattr(before, key))} → {_said(getattr(after, key))}"
    old, new = ({column.name: column for column in side.columns} for side in (before, after))
    yield from (f"{name} removed" for name in old if name not in new)
    for name, column in new.items():
        if name not in old:
            yield f"{name} added"
            continue
        if column.type != old[name].type:
            yield f"{name} has another type"
        if column.fingerprint != old[name].fingerprint:
            yield f"{name} is calculated differently"
        if column.tags != old[name].tags:
            yield f"tags of {name}: {_said(', '.join(old[name].tags))} → {_said(', '.join(column.tags))}"


def _said(value: object) -> str:
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value or "none")
