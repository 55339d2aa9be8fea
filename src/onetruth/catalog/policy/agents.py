"""What an agent may read: rows by tier, and the metadata that its user's grants lead to."""

import re
from collections.abc import Collection

from onetruth.catalog.model import Asset, Catalog, CatalogColumn
from onetruth.catalog.policy.roles import Reader
from onetruth.catalog.policy.sight import Policy

_WITHHELD = "only the operator is shown why"
_ENUM = re.compile(r"ENUM ?\((?:'[^']*'|[^')])*\)", re.IGNORECASE)


def closed_to_agents(catalog: Catalog, name: str) -> str | None:
    """Why an agent may not read its rows, if it may not. `catalog` has today's decisions on it."""
    asset = catalog.assets.get(name)
    if asset is None:
        return "it has no tier"
    if asset.tier == 1 or (asset.tier == 2 and asset.certified):
        return None
    return "it is Tier 2 and not certified" if asset.tier == 2 else f"it is Tier {asset.tier}"


def catalog_for(policy: Policy, reader: Reader) -> Catalog:
    """The assets that `reader` has a grant for and all that they are made from, without any compiled SQL."""
    catalog = policy.catalog
    sights = {name: policy.sight(reader, name) for name in catalog.assets}
    granted = {name for name, sight in sights.items() if sight.grant}
    whole = policy.sight(reader, "governance.assets").grant is not None
    shown = set(catalog.assets) if whole else _with_upstream(catalog, granted)
    # A delivery's name is theirs to see only where a receipt would show it.
    batches = {number for name in granted if not sights[name].denied for number in catalog.assets[name].batches}
    metrics = tuple(each for each in catalog.metrics if (shown if whole else granted).issuperset(each.assets))
    update = {
        "assets": {name: without_sql(asset) for name, asset in catalog.assets.items() if name in shown},
        "metrics": metrics,
        "exposures": tuple(each for each in catalog.exposures if shown.issuperset((*each.assets, *dict(each.columns)))),
        "products": tuple(each for each in catalog.products if not shown.isdisjoint(each.assets)),
        "batches": tuple(batch for batch in catalog.batches if batch.id in batches),
        "notices": (),
    }
    return catalog.model_copy(update=update)


def _with_upstream(catalog: Catalog, names: Collection[str]) -> set[str]:
    found, waiting = set(names), list(names)
    while waiting:
        asset = catalog.assets[waiting.pop()]
        read = {*asset.parents, *(edge.origin[0] for column in asset.columns for edge in column.edges)}
        read |= {origin[0] for origin, _ in asset.filters}
        new = (read & catalog.assets.keys()) - found
        found |= new
        waiting += new
    return found


def without_sql(asset: Asset) -> Asset:
    """A literal in compiled SQL can come from the data or the environment, and a cause can quote one."""
    columns = tuple(map(_without_values, asset.columns))
    return asset.model_copy(update={"columns": columns, "cause": asset.cause and _WITHHELD, "checks": ()})


def _without_values(column: CatalogColumn) -> CatalogColumn:
    """An enum's type lists its values, so it is shown as the text that it is stored as."""
    kind = column.type and _ENUM.sub("VARCHAR", column.type)
    return column.model_copy(update={"calculation": "", "cause": column.cause and _WITHHELD, "type": kind})
