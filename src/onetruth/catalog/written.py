"""Puts what was written outside the project's files on a Catalog: people's wording, and generated drafts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from onetruth.catalog.model import Asset, Authorship, Catalog, CatalogColumn, ColumnId
from onetruth.config.labels import Tag
from onetruth.values import Value, digest


class Passage(Value):
    text: str
    origin: Authorship
    shape: str
    """Of the table or column, when this was written."""


class Wording(Value):
    """What a person wrote of a table, or of one of its columns."""

    asset: str
    node_id: str | None = None
    column: str | None = None
    description: Passage | None = None
    explanation: Passage | None = None

    @property
    def key(self) -> str:
        return digest(self.asset, self.column and self.column.lower())

    @property
    def subject(self) -> str:
        return ".".join(filter(None, (self.asset, self.column)))


class ColumnDraft(Value):
    shape: str
    description: str | None = None
    explanation: str | None = None
    proposed_tags: tuple[Tag, ...] = ()


class AssetDraft(Value):
    asset: str
    environment: str
    origin: Authorship
    basis: str
    """A hash of all that it was drafted from."""
    shape: str
    description: str | None = None
    misplaced_logic: str | None = None
    columns: Mapping[str, ColumnDraft] = {}

    @property
    def key(self) -> str:
        return digest(self.environment, self.asset)


def shape_of(thing: Asset | CatalogColumn) -> str:
    """Changes when words about it may no longer be true. It is the same in every user's Catalog."""
    if isinstance(thing, Asset):
        made = [(column.name, shape_of(column)) for column in thing.columns]
        return digest(thing.kind, thing.parents, thing.key, thing.filters, made)
    return digest(thing.status, thing.fingerprint, [(edge.origin, edge.kind) for edge in thing.edges])


class Wordings:
    """Finds the wording of a table or a column, also where it was written under an earlier name."""

    def __init__(self, catalog: Catalog, wordings: Iterable[Wording]) -> None:
        self._assets = catalog.assets
        self._by_asset: dict[str, list[Wording]] = defaultdict(list)
        for each in wordings:
            moved = (each.asset.partition(".")[2], each.node_id) if each.asset not in self._assets else ()
            for name in filter(None, (each.asset, *moved)):
                self._by_asset[name].append(each)

    def of(self, asset: Asset, column: CatalogColumn | None) -> Wording | None:
        return next(self.every(asset, column), None)

    def every(self, asset: Asset, column: CatalogColumn | None) -> Iterator[Wording]:
        """That of its own name comes first."""
        others = (asset.alias, *asset.previous_names, *asset.later_names, asset.node_id)
        names = (asset.name, *(name.lower() for name in others if name and name.lower() not in self._assets))
        if not (held := [each for name in names for each in self._by_asset.get(name, ())]):
            return
        wanted: Sequence[str | None] = [None]
        if column:
            taken = {each.name.lower() for each in asset.columns}
            earlier = (name.lower() for name in (*column.previous_names, *column.later_names))
            wanted = [column.name.lower(), *(name for name in earlier if name not in taken)]
        yield from (each for name in wanted for each in held if (each.column and each.column.lower()) == name)


def with_wording(catalog: Catalog, wordings: Sequence[Wording]) -> Catalog:
    """It wins over the project's files, and flows to unchanged copies as their descriptions do."""
    if not wordings:
        return catalog
    found, columns = Wordings(catalog, wordings), catalog.columns_by_id()
    said = {key: _said(found.of(catalog.assets[key[0]], column)) for key, column in columns.items()}
    worded = {key: columns[key].model_copy(update=update) for key, update in said.items() if update}
    columns |= worded
    columns |= _inherited(columns, [key for key in worded if "description" in said[key]])
    assets = {}
    for name, asset in catalog.assets.items():
        update = {key: value for key, value in _said(found.of(asset, None)).items() if key != "described_by"}
        assets[name] = asset.model_copy(
            update={**update, "columns": tuple(columns[name, c.name] for c in asset.columns)}
        )
    return catalog.model_copy(update={"assets": assets})


def with_drafts(catalog: Catalog, drafts: Sequence[AssetDraft]) -> Catalog:
    """A draft fills a gap, and only while what it describes is made as it was then."""
    newest_first: dict[str, list[AssetDraft]] = defaultdict(list)
    for each in sorted(drafts, key=lambda draft: draft.origin.at, reverse=True):
        newest_first[each.asset].append(each)
    drafted = {
        name: _drafted(catalog.assets[name], own) for name, own in newest_first.items() if name in catalog.assets
    }
    return catalog.model_copy(update={"assets": {**catalog.assets, **drafted}}) if drafted else catalog


def _said(wording: Wording | None) -> dict[str, object]:
    update: dict[str, object] = {}
    if wording and (passage := wording.description):
        update |= {"description": passage.text, "description_origin": passage.origin, "described_by": None}
    if wording and (passage := wording.explanation):
        update |= {"explanation": passage.text, "explanation_origin": passage.origin}
    return update


def _inherited(columns: Mapping[ColumnId, CatalogColumn], worded: list[ColumnId]) -> dict[ColumnId, CatalogColumn]:
    copies: dict[ColumnId, list[ColumnId]] = defaultdict(list)
    for key, column in columns.items():
        is_silent = column.described_by is not None or not column.description
        if is_silent and column.status == "derived" and all(edge.kind == "copy" for edge in column.edges):
            for edge in column.edges:
                copies[edge.origin].append(key)
    changed: dict[ColumnId, CatalogColumn] = {}
    while worded:
        for key in copies.get(worded.pop(), ()):
            column = changed.get(key, columns[key])
            origins = [edge.origin for edge in column.edges if edge.origin in columns and edge.origin != key]
            first, *others = (changed.get(origin, columns[origin]) for origin in origins)
            # The branches of a union may mean different things, and then neither speaks for the whole.
            text = first.description if all(each.description == first.description for each in others) else None
            if text != column.description:
                source = {
                    "described_by": first.described_by or origins[0],
                    "description_origin": first.description_origin,
                }
                changed[key] = column.model_copy(
                    update={"description": text, **(source if text else dict.fromkeys(source))}
                )
                worded.append(key)
    return changed


def _drafted(asset: Asset, drafts: Sequence[AssetDraft]) -> Asset:
    update: dict[str, object] = {"columns": tuple(_drafted_column(column, drafts) for column in asset.columns)}
    if not asset.description:
        shape = shape_of(asset)
        if draft := next((each for each in drafts if each.shape == shape and each.description), None):
            update |= {"description": draft.description, "description_origin": draft.origin}
    return asset.model_copy(update=update)


def _drafted_column(column: CatalogColumn, drafts: Sequence[AssetDraft]) -> CatalogColumn:
    shape, update = shape_of(column), dict[str, object]()
    for draft in drafts:
        if (own := draft.columns.get(column.name)) and own.shape == shape:
            for field in ("description", "explanation"):
                if getattr(own, field) and not getattr(column, field):
                    update |= {field: getattr(own, field), f"{field}_origin": draft.origin}
            break
    return column.model_copy(update=update) if update else column
