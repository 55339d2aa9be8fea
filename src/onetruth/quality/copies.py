"""Finds the columns whose profile is that of another, which need no scan of their own."""

from collections.abc import Iterator, Mapping

from onetruth.catalog.model import Catalog
from onetruth.state.records import Asset


def parents_first(assets: Mapping[str, Asset], catalog: Catalog) -> list[str]:
    """Each asset after the one that it may be a copy of."""

    def depth(name: str) -> int:
        seen = {name}
        while (parent := sole_parent(catalog, name)) and parent not in seen:
            seen.add(name := parent)
        return len(seen)

    return sorted(assets, key=depth)


def sole_parent(catalog: Catalog, name: str) -> str | None:
    """The one asset that a model is made from, if it neither filters, joins, groups nor keeps older rows."""
    asset = catalog.assets.get(name)
    if not asset or asset.kind != "model" or asset.materialized not in ("table", "view") or asset.cause:
        return None
    return asset.parents[0] if len(asset.parents) == 1 and not asset.filters else None


def copied_columns(catalog: Catalog, asset: Asset, parent: Asset) -> Iterator[tuple[str, str]]:
    """Each column that is a plain copy of one of `parent`'s, with that one."""
    own, theirs = ({column.name.lower(): column for column in each.columns} for each in (asset, parent))
    for described in catalog.assets[asset.name].columns:
        if described.status == "derived" and [edge.kind for edge in described.edges] == ["copy"]:
            origin, name = described.edges[0].origin
            copy, original = own.get(described.name.lower()), theirs.get(name.lower())
            if origin == parent.name and copy and original and copy.type == original.type:
                yield copy.name, original.name
