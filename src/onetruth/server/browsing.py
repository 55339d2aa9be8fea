"""The Catalog as one user may see it. Each field is listed here, so that one added to the Catalog stays in."""

from collections.abc import Mapping
from datetime import datetime

from onetruth.catalog.model import Asset, Catalog, CatalogColumn, Status, full_name
from onetruth.catalog.policy.roles import Reader
from onetruth.catalog.policy.sight import Policy, Sight
from onetruth.config.access import MaskKind
from onetruth.config.labels import Layer, Tag
from onetruth.values import Value


class ListedAsset(Value):
    name: str
    alias: str | None
    layer: Layer | None
    description: str | None
    owner: str | None
    steward: str | None
    domain: str | None
    products: tuple[str, ...]
    tier: int
    certified: bool


class Listing(Value):
    release: int | None
    assets: list[ListedAsset]


class ShownColumn(Value):
    name: str
    type: str | None
    description: str | None
    attribute: str | None
    tags: tuple[Tag, ...]
    mask: MaskKind | None
    """What the caller gets in its place."""
    status: Status
    inputs: list[str]


class ShownAsset(ListedAsset):
    release: int | None
    key: tuple[str, ...]
    freshness: str | None
    deprecation_date: str | None
    built_at: datetime | None
    stale: bool
    columns: list[ShownColumn]
    row_policies: list[str]
    parents: list[str]
    children: list[str]


class Browser:
    def __init__(self, policy: Policy, catalog: Catalog, reader: Reader, release: int | None) -> None:
        """`catalog` is the policy's own, with other systems' jobs joined to it."""
        self._release = release
        sights = {name: policy.sight(reader, name) for name in catalog.assets}
        self._sights: Mapping[str, Sight] = {name: sight for name, sight in sights.items() if not sight.denied}
        self.assets = {name: each for name, each in catalog.assets.items() if name in self._sights}

    def listing(self, names: list[str]) -> Listing:
        assets = (self.assets[name].model_dump(include=set(ListedAsset.model_fields)) for name in names)
        return Listing(release=self._release, assets=list(map(ListedAsset.model_validate, assets)))

    def asset(self, name: str) -> ShownAsset:
        asset = self.assets[name]
        return ShownAsset(
            **asset.model_dump(include=set(ShownAsset.model_fields) - {"columns", "parents"}),
            release=self._release,
            columns=[self._column(asset, column) for column in asset.columns],
            row_policies=sorted({each.policy for each in self._sights[name].filters}),
            parents=[parent for parent in asset.parents if parent in self.assets],
            children=[other.name for other in self.assets.values() if name in other.parents],
        )

    def _column(self, asset: Asset, column: CatalogColumn) -> ShownColumn:
        hidden = self._sights[asset.name].hidden.get(column.name)
        origins = (edge.origin for edge in column.edges)
        return ShownColumn(
            **column.model_dump(include={"name", "description", "attribute", "tags", "status"}),
            # An enum's type lists its values.
            type=None if hidden and "ENUM" in (column.type or "").upper() else column.type,
            mask=hidden.mask if hidden else None,
            inputs=[full_name(each) for each in origins if each[0] in self.assets and each[0] != asset.name],
        )
