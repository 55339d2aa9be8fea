"""Puts today's decisions on the Catalog of any release, along that release's own lineage."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from onetruth.catalog.holdings import held_columns
from onetruth.catalog.labels.flow import WHOLE_ROW
from onetruth.catalog.labels.labelling import Labelling
from onetruth.catalog.labels.marks import in_effect, labels_of, lasting, with_labels
from onetruth.catalog.model import Asset, Catalog, CatalogColumn, is_stamp
from onetruth.catalog.policy.patterns import current_names, fits, is_pattern, protected_as
from onetruth.config.governance import AssetColumn, AssetDecisions, Decisions, source_decisions
from onetruth.config.labels import Tag
from onetruth.config.sources import Source


@dataclass(frozen=True)
class Unplaced:
    """A protection for something that no Catalog has: a mistake, or else not built yet."""

    key: str
    entry: str
    asset: str
    column: str | None = None


def as_of_today(
    release: Catalog, newest: Sequence[Catalog], decisions: Decisions, unbuilt: Sequence[AssetDecisions] = ()
) -> Catalog:
    """`newest` holds the newest Catalog of the release's environment, then production's if that is another.

    `unbuilt` holds tags in dbt's files, which may be newer than any build.
    """
    # A tag on a column that the release does not have yet can still reach one that it has.
    newest = [each if each is release else as_of_today(each, [each], decisions, unbuilt) for each in newest]
    contracts = (entry for source in decisions.sources for entry in source_decisions(source))
    held = (entry for _, entry in held_columns(decisions))
    entries = _Entries([*unbuilt, *contracts, *held, *decisions.assets])
    successors = [_Successors(catalog, entries) for catalog in newest]
    assets = {
        name: _Today(asset, [each.of(asset) for each in successors], entries, decisions).asset()
        for name, asset in release.assets.items()
    }
    meaning = {"entities": decisions.entities, "combinations": decisions.combinations, "licenses": decisions.licenses}
    labelling = Labelling(release.model_copy(update={"assets": assets, **meaning}))
    catalog = labelling.applied()
    raw = {
        source.bronze: _with_whole_source(catalog, source, labelling.implied(_labels_of(source, newest)))
        for source in decisions.sources
        if source.bronze in catalog.assets
    }
    return catalog.model_copy(update={"assets": {**catalog.assets, **raw}})


def _labels_of(source: Source, newest: Sequence[Catalog]) -> set[str]:
    tags = (*source.sensitivity, *(tag for column in source.columns for tag in column.sensitivity))
    labels = labels_of(tags, (column.attribute and column.attribute.lower() for column in source.columns))
    built = (catalog.assets[source.silver] for catalog in newest if source.silver in catalog.assets)
    return labels.union(*(in_effect(column) for silver in built for column in silver.columns))


def _with_whole_source(catalog: Catalog, source: Source, labels: set[str]) -> Asset:
    """What a release's contract did not declare may be a column that a later one classifies."""
    bronze = catalog.assets[source.bronze]
    declared = {edge.origin[1] for column in catalog.assets[source.silver].columns for edge in column.edges}
    columns = (
        with_labels(column, labels)
        if column.name in WHOLE_ROW or not (column.name in declared or is_stamp(column.name, column.status))
        else column
        for column in bronze.columns
    )
    return bronze.model_copy(update={"columns": tuple(columns)})


def unplaced(catalogs: Sequence[Catalog], decisions: Decisions) -> Iterator[Unplaced]:
    assets = [(protected_as(asset), asset) for catalog in catalogs for asset in catalog.assets.values()]
    known: dict[str, list[Asset]] = defaultdict(list)
    for names, asset in assets:
        for spelling in _spellings(names):
            known[spelling].append(asset)
    for policy in decisions.row_policies:
        for text in policy.assets:
            if text.lower() not in known and not any(fits(text, names) for names, _ in assets):
                yield Unplaced("row_policies", policy.name, text)
    for entry in decisions.assets:
        protected = [column for column in entry.columns if column.sensitivity or column.attribute]
        found = [asset for name in (entry.name, *entry.previous_names) for asset in known.get(name.lower(), ())]
        if not found and (protected or entry.sensitivity):
            yield Unplaced("assets", entry.name, entry.name)
        for column in protected if found and all(asset.complete for asset in found) else ():
            if not any(_is_about(column, each) for asset in found for each in asset.columns):
                yield Unplaced("assets", entry.name, found[0].name, column.name)
    sources = {source.name.lower() for source in decisions.sources}
    for terms in decisions.licenses:
        for text in (text for text in terms.covers if text.lower() not in sources):
            if not any(_covered(text, asset, names, column) for names, asset in assets for column in asset.columns):
                yield Unplaced("licenses", terms.name, text)


class _Entries:
    def __init__(self, entries: Sequence[AssetDecisions]) -> None:
        self._by_name: dict[str, list[AssetDecisions]] = defaultdict(list)
        for entry in entries:
            for name in (entry.name, *entry.previous_names):
                self._by_name[name.lower()].append(entry)

    def about(self, names: Iterable[str]) -> list[AssetDecisions]:
        found = (entry for spelling in _spellings(names) for entry in self._by_name.get(spelling, ()))
        return list({id(entry): entry for entry in found}.values())


class _Successors:
    """Finds what an asset has become in a newer Catalog."""

    def __init__(self, catalog: Catalog, entries: _Entries) -> None:
        self._assets = catalog.assets
        self._others: dict[str, Asset] = {}
        for asset in catalog.assets.values():
            earlier = (name for entry in entries.about(current_names(asset)) for name in entry.previous_names)
            for key in (asset.id, asset.node_id, *asset.previous_names, *earlier):
                self._others.update({key.lower(): asset} if key else {})

    def of(self, asset: Asset) -> Asset | None:
        keys = (key.lower() for key in (asset.id, asset.node_id, *_spellings([asset.name])) if key)
        return self._assets.get(asset.name) or next((self._others[key] for key in keys if key in self._others), None)


class _Today:
    def __init__(self, asset: Asset, later: Sequence[Asset | None], entries: _Entries, decisions: Decisions) -> None:
        self._decisions, self._later, self._successor = decisions, list(filter(None, later)), later[0]
        renamed = current_names(later[0]) if later[0] and later[0].name != asset.name else []
        self._asset = asset.model_copy(update={"later_names": tuple(renamed)})
        self._names = protected_as(self._asset)
        from_dbt = [self._successor.from_dbt] if self._successor and self._successor.from_dbt else []
        self._protecting = [*from_dbt, *entries.about(self._names)]
        self._own = [*from_dbt, *entries.about(renamed or current_names(asset))]
        """Those that may also open it up, which an entry for another version of the model may not."""

    def asset(self) -> Asset:
        asset, names = self._asset, self._asset.later_names or current_names(self._asset)
        products = [each for each in self._decisions.products if any(fits(text, names) for text in each.assets)]
        domains = [entry.domain for entry in reversed(self._own)] + [product.domain for product in products]
        also = [entry.name.lower() for entry in self._protecting if entry.previous_names]
        tier = next((entry.tier for entry in reversed(self._own) if entry.tier), 3)
        certified = next((entry.certified for entry in reversed(self._own) if entry.certified is not None), False)
        update = {
            "tier": max(asset.tier, tier),
            "certified": asset.certified and certified,
            "columns": tuple(map(self._column, asset.columns)),
            "previous_names": (*asset.previous_names, *also),
            "products": tuple(sorted(product.name for product in products)),
            "domain": next(filter(None, domains), self._successor and self._successor.group),
            "unfiltered": tuple(waiver for entry in self._own for waiver in entry.unfiltered),
        }
        return asset.model_copy(update=update)

    def _column(self, column: CatalogColumn) -> CatalogColumn:
        said = [each for entry in self._protecting for each in entry.columns if _is_about(each, column)]
        renamed = tuple(each.name for each in said if each.previous_names)
        column = column.model_copy(update={"later_names": renamed}) if renamed else column
        later = [(asset, c) for asset in self._later for c in asset.columns if c.name.lower() in column.known_as]

        tags: set[Tag] = {tag for entry in self._protecting for tag in entry.sensitivity}
        tags = set() if is_stamp(column.name, column.status) else tags
        tags.update(column.sensitivity, (tag for each in said for tag in each.sensitivity))
        attributes = [each.attribute.lower() for each in said if each.attribute]
        kept = {*column.kept, *labels_of(attributes=attributes)}
        for asset, other in later:
            kept |= lasting(asset, other)
        covering = [t.name for t in self._decisions.licenses if any(self._covers(text, column) for text in t.covers)]
        lifted = [c.declassify for e in self._own for c in e.columns if _is_about(c, column) and c.declassify]
        update = {
            "sensitivity": tuple(sorted(tags)),
            "attribute": column.attribute or next(iter(attributes), None),
            "kept": tuple(sorted(kept)),
            "covered_by": tuple(sorted({*column.covered_by, *covering})),
            "lapsed": column.lapsed or not {*column.lifted} <= {tag for each in lifted for tag in each.tags},
            "forgotten": not any(asset is self._successor for asset, _ in later),
        }
        unchanged = not (tags or kept or covering or column.declassify or update["forgotten"])
        return column if unchanged else column.model_copy(update=update)

    def _covers(self, text: str, column: CatalogColumn) -> bool:
        return _covered(text, self._asset, self._names, column)


def _covered(text: str, asset: Asset, names: Sequence[str], column: CatalogColumn) -> bool:
    if fits(text, names) or (asset.layer == "silver" and text.lower() == (asset.source or "").lower()):
        return not is_stamp(column.name, column.status)
    holder, _, name = text.rpartition(".")
    return not is_pattern(name) and name.lower() in column.known_as and fits(holder, names)


def _is_about(entry: AssetColumn, column: CatalogColumn) -> bool:
    """An entry for a struct's field is about the whole column."""
    names = {name.lower() for name in (entry.name, entry.name.partition(".")[0], *entry.previous_names)}
    return column.name.lower() in names


def _spellings(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(spelling for name in names for spelling in (name, name.partition(".")[2]) if spelling))
