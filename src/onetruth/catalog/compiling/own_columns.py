"""Follows edges within one asset, such as reads of `{{ this }}`, to the columns of other assets."""

from onetruth.catalog.compiling.carrying import joined
from onetruth.catalog.compiling.draft import Draft, DraftAsset, DraftColumn
from onetruth.catalog.model import ColumnId


def follow_own_columns(draft: Draft) -> None:
    for asset in draft.assets.values():
        for column in asset.columns.values():
            if any(origin[0] == asset.name for origin in column.edges):
                _follow(asset, column)
        asset.filters = {(found, role) for origin, role in asset.filters for found in _outside(asset, origin)}
        for column in asset.columns.values():
            if any(origin[0] == asset.name for origin in column.chosen_by):
                column.chosen_by = {found for origin in column.chosen_by for found in _outside(asset, origin)}


def _follow(asset: DraftAsset, column: DraftColumn) -> None:
    waiting = list(column.edges.values())
    while waiting:
        edge = waiting.pop()
        own = asset.columns.get(edge.origin[1]) if edge.origin[0] == asset.name else None
        if own is None or own is column:
            continue
        if own.status == "unknown" and column.status != "unknown":
            column.settle("unknown", own.cause)
        for further in list(own.edges.values()):
            if further.origin not in column.edges:
                waiting.append(joined(edge, further))
            column.reads(joined(edge, further))
    column.edges.pop((asset.name, column.name), None)
    if column.status == "derived" and all(origin[0] == asset.name for origin in column.edges):
        column.settle("constant")


def _outside(asset: DraftAsset, origin: ColumnId) -> list[ColumnId]:
    own = asset.columns.get(origin[1]) if origin[0] == asset.name else None
    return [further for further in own.edges if further[0] != asset.name] if own else [origin]
