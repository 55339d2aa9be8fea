"""Works out the tags in effect: each flows along every edge until nothing changes."""

from collections import defaultdict
from collections.abc import Iterator

from onetruth.catalog.compiling.draft import Draft, DraftAsset
from onetruth.catalog.model import ColumnId
from onetruth.config.labels import Tag

# A column, or by its name alone an asset, which has all the tags of its columns.
Holder = ColumnId | str


def spread_tags(draft: Draft) -> None:
    attributes = draft.facts.governance.decisions.attributes()
    tags: dict[Holder, set[Tag]] = defaultdict(set)
    lifted: dict[Holder, set[Tag]] = defaultdict(set)
    for asset in draft.assets.values():
        for column in asset.columns.values():
            holder = (asset.name, column.name)
            meant = attributes[column.attribute].sensitivity if column.attribute else ()
            lifted[holder] = set(column.declassify.tags if column.declassify else ())
            tags[holder] = {*column.sensitivity, *column.kept_tags, *meant} - lifted[holder]
    if not any(tags.values()):
        return
    takers: dict[Holder, list[Holder]] = defaultdict(list)
    for asset in draft.assets.values():
        for giver, taker in _flows(asset):
            takers[giver].append(taker)
    _spread(tags, takers, lifted)
    # Bronze takes its tags from Silver. They must not flow back, or one payload would tag every Silver column.
    for silver in filter(_contracted, draft.assets.values()):
        for column in silver.columns.values():
            for origin in column.edges:
                takers[origin] = [taker for taker in takers[origin] if taker != (silver.name, column.name)]
        for giver, taker in _back_to_bronze(draft, silver):
            takers[giver].append(taker)
    _spread(tags, takers, lifted)
    for asset in draft.assets.values():
        for column in asset.columns.values():
            column.tags = tags[asset.name, column.name]


def _spread(tags: dict[Holder, set[Tag]], takers: dict[Holder, list[Holder]], lifted: dict[Holder, set[Tag]]) -> None:
    waiting = [holder for holder, held in tags.items() if held]
    while waiting:
        giver = waiting.pop()
        for taker in takers[giver]:
            if new := tags[giver] - tags[taker] - lifted[taker]:
                tags[taker] |= new
                waiting.append(taker)


def _flows(asset: DraftAsset) -> Iterator[tuple[Holder, Holder]]:
    inputs = asset.parents - {asset.name}
    if not asset.complete:
        yield from ((parent, asset.name) for parent in inputs)
    for column in asset.columns.values():
        holder = (asset.name, column.name)
        yield holder, asset.name
        for origin in column.edges:
            yield origin, holder
            if origin[0] == asset.same_table_as:
                yield holder, origin
        if column.status == "unknown":
            yield from ((parent, holder) for parent in inputs)


def _contracted(asset: DraftAsset) -> bool:
    return asset.properties.source is not None and asset.properties.layer == "silver"


def _back_to_bronze(draft: Draft, silver: DraftAsset) -> Iterator[tuple[Holder, Holder]]:
    bronze = draft.assets.get(f"bronze.{silver.name.partition('.')[2]}")
    if bronze is None:
        return
    made: dict[ColumnId, list[ColumnId]] = defaultdict(list)
    for column in silver.columns.values():
        for origin in column.edges:
            made[origin].append((silver.name, column.name))
    for raw in bronze.columns.values():
        holder = (bronze.name, raw.name)
        if holder in made and raw.name != "_payload":
            yield from ((giver, holder) for giver in made[holder])
        elif raw.status != "constant":
            yield from ((silver.name, holder), (bronze.name, holder))
