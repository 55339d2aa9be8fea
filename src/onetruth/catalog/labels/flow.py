"""Carries labels along every edge until nothing changes, and remembers the way that each came."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Mapping

from onetruth.catalog.model import Asset, ColumnId

# A column, or by its name alone an asset, which has all the labels of its columns.
Holder = ColumnId | str
Held = dict[Holder, dict[str, Holder | None]]
"""Each holder's labels, with the holder that gave each. None marks a label of its own."""

# A payload holds every value of its row, and a guess at those can be tested against the hash.
WHOLE_ROW = ("_payload", "_row_hash")


def spread(
    assets: Mapping[str, Asset], own: Mapping[Holder, Collection[str]], lifted: Mapping[ColumnId, Collection[str]]
) -> Held:
    held: Held = defaultdict(dict)
    for holder, labels in own.items():
        stopped = () if isinstance(holder, str) else lifted.get(holder, ())
        held[holder] = {label: None for label in sorted(labels) if label not in stopped}
    if not any(held.values()):
        return held
    takers: dict[Holder, list[Holder]] = defaultdict(list)
    for asset in assets.values():
        for giver, taker in _flows(asset):
            takers[giver].append(taker)
    _hand_on(held, takers, lifted)
    # Bronze takes its labels from Silver. They must not flow back, or one payload would tag every Silver column.
    for silver in (asset for asset in assets.values() if asset.source and asset.layer == "silver"):
        for made in silver.columns:
            for edge in made.edges:
                takers[edge.origin] = [taker for taker in takers[edge.origin] if taker != (silver.name, made.name)]
        if bronze := assets.get(f"bronze.{silver.name.partition('.')[2]}"):
            for giver, taker in _back_to_bronze(silver, bronze):
                takers[giver].append(taker)
    _hand_on(held, takers, lifted)
    return held


def path_of(held: Held, column: ColumnId, label: str) -> list[Holder]:
    """From the holder whose own label it is, to `column`."""
    path: list[Holder] = [column]
    while giver := held[path[-1]][label]:
        path.append(giver)
    return path[::-1]


def _hand_on(held: Held, takers: dict[Holder, list[Holder]], lifted: Mapping[ColumnId, Collection[str]]) -> None:
    waiting = deque(holder for holder, labels in held.items() if labels)
    while waiting:
        giver = waiting.popleft()
        for taker in takers[giver]:
            stopped = () if isinstance(taker, str) else lifted.get(taker, ())
            if new := [label for label in held[giver] if label not in held[taker] and label not in stopped]:
                held[taker].update(dict.fromkeys(new, giver))
                waiting.append(taker)


def _flows(asset: Asset) -> Iterator[tuple[Holder, Holder]]:
    if not asset.complete:
        yield from ((parent, asset.name) for parent in asset.parents)
    for column in asset.columns:
        holder = (asset.name, column.name)
        yield holder, asset.name
        for edge in column.edges:
            yield edge.origin, holder
            if edge.origin[0] == asset.same_table_as:
                yield holder, edge.origin
        if column.status == "unknown":
            yield from ((parent, holder) for parent in asset.parents)


def _back_to_bronze(silver: Asset, bronze: Asset) -> Iterator[tuple[Holder, Holder]]:
    made: dict[ColumnId, list[ColumnId]] = defaultdict(list)
    for column in silver.columns:
        for edge in column.edges:
            made[edge.origin].append((silver.name, column.name))
    for raw in bronze.columns:
        holder = (bronze.name, raw.name)
        if holder in made and raw.name not in WHOLE_ROW:
            yield from ((giver, holder) for giver in made[holder])
        elif raw.status != "constant" or raw.name in WHOLE_ROW:
            yield from ((silver.name, holder), (bronze.name, holder))
