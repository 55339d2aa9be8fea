"""The Catalog as one user may see it. Each field is listed here, so that one added to the Catalog stays in."""

from collections.abc import Callable
from copy import copy
from datetime import datetime
from typing import Any

from onetruth.catalog.find import find
from onetruth.catalog.lookup import Lookup
from onetruth.catalog.model import FORMAT, Asset, Authorship, Catalog, CatalogColumn, Status, full_name
from onetruth.catalog.policy.agents import catalog_for
from onetruth.catalog.policy.roles import Reader
from onetruth.catalog.policy.sight import Policy
from onetruth.config.access import MaskKind
from onetruth.config.labels import Layer, Tag
from onetruth.values import Value

_WRITTEN = ("description", "description_origin", "explanation", "explanation_origin")


class ListedAsset(Value):
    name: str
    alias: str | None
    layer: Layer | None
    description: str | None
    description_origin: Authorship | None
    """Who wrote it, unless the project's files hold it."""
    owner: str | None
    steward: str | None
    domain: str | None
    products: tuple[str, ...]
    tier: int
    certified: bool
    readable: bool
    """Whether the caller's grants and entitlements reach its rows."""


class Listing(Value):
    release: int | None
    assets: list[ListedAsset]


class ShownColumn(Value):
    name: str
    type: str | None
    description: str | None
    description_origin: Authorship | None
    explanation: str | None
    explanation_origin: Authorship | None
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
    """Shows what MCP shows the same user, and the jobs of other systems that they have a grant for."""

    def __init__(self, policy: Policy, joined: Catalog, reader: Reader, release: int | None) -> None:
        """`joined` is the policy's Catalog, with other systems' jobs."""
        self._release = release
        self._sights = {name: policy.sight(reader, name) for name in joined.assets}
        whole = policy.sight(reader, "governance.assets").grant is not None
        outside = {n for n in joined.assets.keys() - policy.catalog.assets.keys() if whole or self._sights[n].grant}
        self.catalog = _with_outside(catalog_for(policy, reader), joined, outside)
        self.assets = self.catalog.assets

    def described(self, written: Callable[[Catalog], Catalog]) -> "Browser":
        """With people's wording and drafts, which can change from one request to the next."""
        other = copy(self)
        other.catalog = written(self.catalog)
        other.assets = other.catalog.assets
        return other

    def listing(self, words: str | None) -> Listing:
        names = sorted(self.assets) if words is None else self._fitting(words)
        return Listing(release=self._release, assets=[ListedAsset(**self._fields(n, ListedAsset)) for n in names])

    def asset(self, text: str) -> ShownAsset:
        asset = self.assets[name := Lookup.of(self.catalog).asset(text)]
        return ShownAsset(
            **self._fields(name, ShownAsset),
            release=self._release,
            columns=[self._column(asset, column) for column in asset.columns],
            row_policies=sorted({each.policy for each in self._sights[name].filters}),
            parents=[parent for parent in asset.parents if parent in self.assets],
            children=[other.name for other in self.assets.values() if name in other.parents],
        )

    def _fields(self, name: str, shape: type[ListedAsset]) -> dict[str, Any]:
        asset = self.assets[name]
        fields = asset.model_dump(include=set(shape.model_fields) - {"columns", "parents"})
        return fields | {"readable": not self._sights[name].denied and asset.kind != "external"}

    def _fitting(self, words: str) -> list[str]:
        """An asset also fits by one of its columns."""
        holders = {f"{name}.{column.name}": name for name, asset in self.assets.items() for column in asset.columns}
        hits = find(Catalog(format=FORMAT, assets=self.assets), words, len(holders) + len(self.assets) + 1).hits
        return list(dict.fromkeys(hit.name if hit.kind == "asset" else holders[hit.name] for hit in hits))

    def _column(self, asset: Asset, column: CatalogColumn) -> ShownColumn:
        hidden = self._sights[asset.name].hidden.get(column.name)
        origins = (edge.origin for edge in column.edges)
        return ShownColumn(
            **column.model_dump(include={"name", "type", "attribute", "tags", "status", *_WRITTEN}),
            mask=hidden.mask if hidden else None,
            inputs=[full_name(each) for each in origins if each[0] in self.assets and each[0] != asset.name],
        )


def _with_outside(seen: Catalog, joined: Catalog, outside: set[str]) -> Catalog:
    """An event shows nobody more of the project: a dataset is left out with any asset that it is made from."""
    shown = seen.assets.keys() | outside
    while unfit := {name for name in shown & outside if not shown.issuperset(joined.assets[name].parents)}:
        shown -= unfit
    assets = {
        name: seen.assets.get(name, asset).model_copy(update={"parents": tuple(p for p in asset.parents if p in shown)})
        for name, asset in joined.assets.items()
        if name in shown
    }
    jobs = tuple(each for each in joined.exposures if each.kind == "job" and shown.issuperset(each.assets))
    return seen.model_copy(update={"assets": assets, "exposures": tuple(dict.fromkeys(seen.exposures + jobs))})
