"""Before and after, for each thing that a change touches."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from onetruth.catalog.model import Asset, CatalogColumn, Exposure, Metric, full_name
from onetruth.config.governance import Decisions
from onetruth.config.sources import Source
from onetruth.review.differences import Facts, differences
from onetruth.review.model import Change, Difference
from onetruth.rules.evidence import Evidence
from onetruth.rules.pairing import Thing, paired

_LABELS = {"name", "description", "owner", "steward", "domain", "products", "certified", "materialized", "access"}
_PROMISES = {"contract", "key", "alias", "deprecation_date", "freshness", "unfiltered"}
_NOUNS = {"entities": "entity", "row_policies": "row policy", "declined": "declined proposal"}
_TOLD_AS_ASSETS = ("assets", "systems")


def changes(base: Evidence, head: Evidence) -> Iterator[Change]:
    for key in Decisions.model_fields:
        if key not in _TOLD_AS_ASSETS:
            old, new = (getattr(side.governance.decisions, key) for side in (base, head))
            kind = _NOUNS.get(key, key.removesuffix("s"))
            yield from _of_kind(kind, base, head, paired(old, new), _source if key == "sources" else _entry)
    yield from _of_kind("asset", base, head, asset_pairs(base, head), _asset)
    yield from _of_kind("metric", base, head, paired(base.catalog.metrics, head.catalog.metrics), _metric)
    yield from _of_kind("exposure", base, head, paired(base.catalog.exposures, head.catalog.exposures), _exposure)


def asset_pairs(base: Evidence, head: Evidence) -> list[tuple[Asset | None, Asset | None]]:
    """Without the Bronze of loaded sources, whose columns depend on what has landed and on no decision."""
    old, new = ([a for a in side.assets() if not (a.source and a.layer == "bronze")] for side in (base, head))
    return paired(old, new)


def chooses_other_rows(base: Evidence, head: Evidence, old: Asset, new: Asset) -> bool:
    before, after = base.node(old), head.node(new)
    if not (before and after):
        return False
    is_same_file = before.checksum == after.checksum
    # Artifacts hold whichever form of an incremental model was compiled last.
    if before.shape and after.shape and not (new.materialized == "incremental" and head.attached and is_same_file):
        return before.shape.rows != after.shape.rows
    return not is_same_file


def quarantines_other_rows(old: Asset, new: Asset) -> bool:
    before, after = ([c.rule for c in asset.checks if c.on_failure == "quarantine"] for asset in (old, new))
    return any(rule not in after for rule in before) or any(rule not in before for rule in after)


def _of_kind(
    kind: str,
    base: Evidence,
    head: Evidence,
    pairs: Iterable[tuple[Thing | None, Thing | None]],
    facts: Callable[[Evidence, Any], Facts],
) -> list[Change]:
    found = []
    for old, new in pairs:
        before, after = facts(base, old) if old else {}, facts(head, new) if new else {}
        told = [one for one in differences(before, after) if (old and new) or one.what != "name"]
        if isinstance(old, Asset) and isinstance(new, Asset):
            told += _of_the_code(base, head, old, new, bool(told))
        if old and new and not told:
            continue
        change = "added" if not old else "removed" if not new else "renamed" if old.name != new.name else "changed"
        people = (getattr(thing, role, None) for thing in (old, new) for role in ("owner", "steward"))
        named = {"kind": kind, "name": (after or before)["name"], "change": change, "differences": told}
        found.append(Change.model_validate(named | {"owners": tuple(dict.fromkeys(filter(None, people)))}))
    return sorted(found, key=lambda change: change.name)


def _of_the_code(base: Evidence, head: Evidence, old: Asset, new: Asset, is_told: bool) -> list[Difference]:
    found = [
        Difference(what=f"column {now.name}: calculation", before=_calculation(was), after=_calculation(now))
        for was, now in paired(old.columns, new.columns)
        if was and now and was.fingerprint != now.fingerprint and not (was.status == now.status == "unknown")
    ]
    before, after = base.node(old), head.node(new)
    if chooses_other_rows(base, head, old, new):
        what = "its inputs, joins, filters or grouping" if after and after.shape else "its file"
        found.append(Difference(what="rows", before=None, after=f"{what} changed"))
    elif before and after and before.checksum != after.checksum and not (found or is_told):
        found.append(Difference(what="file", before=None, after="edited, with no change found in its columns or rows"))
    return found


def _calculation(column: CatalogColumn) -> str:
    return column.calculation or ", ".join(full_name(edge.origin) for edge in column.edges) or column.status


def _asset(evidence: Evidence, asset: Asset) -> Facts:
    facts = asset.model_dump(mode="json", include=_LABELS | _PROMISES, exclude_defaults=True)
    facts |= {"tier": asset.tier, "reads": None if asset.source else list(asset.parents)}
    tests = {
        (f"{test.kind}({', '.join(test.columns)})" if test.columns else test.name)
        + " (warns)" * (test.severity != "error")
        for test in asset.tests
    }
    columns = [_column(column) for column in asset.columns if not (asset.source and column.name.startswith("_"))]
    if evidence.attached:
        # The columns above are the warehouse's, where the change may not be built yet.
        facts["promised_columns"] = [{"name": name, "type": kind} for name, kind in evidence.promised(asset).items()]
    checks = [check.model_dump(mode="json", exclude_defaults=True) | {"name": check.label} for check in asset.checks]
    return facts | {"tests": sorted(tests), "checks": checks, "columns": columns}


def _column(column: CatalogColumn) -> Facts:
    facts = column.model_dump(mode="json", include={"name", "type", "attribute", "tags", "licenses"})
    declassified = column.declassify and f"{', '.join(column.declassify.tags)} by {column.declassify.by}"
    own = None if column.described_by else column.description
    return facts | {"type": (column.type or "").lower(), "declassified": declassified, "description": own}


def _metric(evidence: Evidence, metric: Metric) -> Facts:
    code = evidence.code.metrics[metric.name].model_dump(mode="json", exclude={"package"})
    facts = {"name": metric.name, "description": metric.description, "owner": metric.owner}
    return facts | {"reads": list(metric.assets), **code}


def _exposure(evidence: Evidence, exposure: Exposure) -> Facts:
    return exposure.model_dump(mode="json", exclude={"file", "columns"})


def _source(evidence: Evidence, source: Source) -> Facts:
    """How it is read. The rest is told of its Silver table."""
    labels = {"type", "description", "attribute", "sensitivity"}
    columns = [column.model_dump(mode="json", exclude=labels, exclude_defaults=True) for column in source.columns]
    keys = {"name", "kind", "path", "mode", "newest_by", "expect", "read"}
    facts = source.model_dump(mode="json", include=keys, exclude_defaults=True)
    return facts | {"columns": [column for column in columns if len(column) > 1]}


def _entry(evidence: Evidence, entry: Any) -> Facts:
    return {"name": entry.name, **entry.model_dump(mode="json", exclude_defaults=True)}
