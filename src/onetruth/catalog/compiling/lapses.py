"""A declassification holds only for the calculation that was judged."""

from onetruth.catalog.compiling.draft import Draft, DraftAsset, DraftColumn
from onetruth.catalog.model import ColumnId
from onetruth.values import digest

# A count tells the same of its input however that is calculated.
_COUNTS = frozenset({"count", "count_distinct", "approx_count_distinct", "approx_distinct"})


def judge_declassifications(draft: Draft) -> None:
    for asset in draft.assets.values():
        for column in asset.columns.values():
            if column.declassify:
                _judge(draft, asset, column)


def _judge(draft: Draft, asset: DraftAsset, column: DraftColumn) -> None:
    assert column.declassify
    earlier = draft.earlier(asset)
    before = (old for old in (earlier.columns if earlier else ()) if old.name == column.name)
    old = next((old for old in before if old.declassify == column.declassify), None)
    key = column.calculation_key = _key(draft, (asset.name, column.name)) or (old.calculation_key if old else None)
    column.judged_key = column.declassify.fingerprint or (old.judged_key if old else None) or key
    column.lapsed = bool(key and key != column.judged_key) or bool(old and old.lapsed and asset.keeps_rows)
    if column.lapsed:
        draft.notices.append(
            f"The declassification of {asset.name}.{column.name} has lapsed, since its calculation has changed. "
            f'If it is still safe, add to it: fingerprint: "{key}"'
        )


def _key(draft: Draft, start: ColumnId) -> str | None:
    """A hash of the column's calculation and of those behind it. None while one of them is not built."""
    calculations: dict[ColumnId, object] = {}
    waiting = [start]
    while waiting:
        name = waiting.pop()
        if name in calculations or not (column := draft.column(name)):
            continue
        asset = draft.assets[name[0]]
        if asset.properties.kind not in ("model", "snapshot"):
            calculations[name] = None
        elif asset.queries or asset.carried or (asset.node and asset.node.language == "python"):
            code = asset.node.raw_code if asset.node and not column.fingerprint and not asset.queries else None
            calculations[name] = (column.fingerprint or column.calculation, code, _grain(asset, column))
            waiting += [origin for origin, edge in column.edges.items() if (edge.function or "").lower() not in _COUNTS]
        else:
            return None
    return digest(sorted(calculations.items()))[:12]


def _grain(asset: DraftAsset, column: DraftColumn) -> list[ColumnId]:
    """What an aggregate is taken over: an average of each person is no average."""
    if all(edge.kind != "aggregate" for edge in column.edges.values()):
        return []
    # An incremental model gains its filter on the second run, which changes nothing of what it tells.
    roles = ("group",) if asset.properties.materialized == "incremental" else ("group", "filter")
    return sorted({origin for origin, role in asset.filters if role in roles})
