"""The foreign keys between assets: from the ontology, from `references` checks and from dbt's tests."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from onetruth.catalog.holdings import asset_of, full_name_of
from onetruth.catalog.lookup import Lookup, spelled
from onetruth.catalog.model import Catalog
from onetruth.config.governance import Decisions
from onetruth.config.ontology import Relationship
from onetruth.errors import UsageError


class End(NamedTuple):
    asset: str
    columns: tuple[str, ...]


class ForeignKey(NamedTuple):
    name: str
    own: End
    target: End


def foreign_keys(catalog: Catalog, decisions: Decisions) -> list[ForeignKey]:
    ends, found = _Ends(catalog, decisions), dict[tuple[End, End], str]()
    named = [key for each in catalog.relationships for key in _of_relationship(ends, each)]
    for asset in catalog.assets.values():
        for check in (check for check in asset.checks if check.kind == "references"):
            target = ends.of_entity(check.entity, ()) if check.entity else None
            target = target or ends.of_asset(check.to, check.to_columns or check.subjects)
            named.append((check.label, ends.of_asset(asset.name, check.subjects), target))
        for test in asset.tests:
            if test.refers_to:
                target = ends.of_asset(test.refers_to[0], test.refers_to[1:])
                named.append(("_".join(("references", *test.columns)), ends.of_asset(asset.name, test.columns), target))
    for name, own, target in named:
        if own and target and len(own.columns) == len(target.columns):
            found.setdefault((own, target), name)
    return [ForeignKey(name, *pair) for pair, name in found.items()]


class _Ends:
    def __init__(self, catalog: Catalog, decisions: Decisions) -> None:
        self._catalog, self._decisions, self._lookup = catalog, decisions, Lookup.of(catalog)

    def of_asset(self, name: str | None, columns: Sequence[str]) -> End | None:
        try:
            asset = self._catalog.assets[self._lookup.asset(full_name_of(name, self._decisions) or "")]
        except UsageError:
            return None
        held = [spelled(column, [each.name for each in asset.columns]) for column in columns]
        return End(asset.name, tuple(filter(None, held))) if held and all(held) else None

    def of_entity(self, name: str, properties: Sequence[str], chosen: str | None = None) -> End | None:
        """Without `properties`, its key. A mastered entity's property may be held by just one of its sources."""
        entity = next((each for each in self._catalog.entities if each.name.lower() == name.lower()), None)
        if entity is None:
            return None
        columns = [((found := entity.attribute(each)) and found.column) or each for each in properties or entity.key]
        if (end := self.of_asset(chosen or asset_of(entity, self._decisions), columns)) or chosen:
            return end
        masters = (master for master in self._decisions.masters if master.entity.lower() == name.lower())
        holding = [end for master in masters for s in master.sources if (end := self.of_asset(s.name, columns))]
        return holding[0] if len(holding) == 1 else None


def _of_relationship(ends: _Ends, each: Relationship) -> Iterator[tuple[str, End | None, End | None]]:
    # A code goes through its source's mapping, and a derived value is no key.
    if each.type in ("classifies", "derives-from"):
        return
    start = ends.of_entity(each.subject, each.from_properties, each.from_asset)
    end = ends.of_entity(each.object, each.to_properties, each.to_asset)
    if each.through:
        yield f"{each.name}_from", ends.of_asset(each.through.asset, each.through.from_), start
        yield f"{each.name}_to", ends.of_asset(each.through.asset, each.through.to), end
    elif each.type == "contains" or each.multiplicity == "one-to-many":
        yield each.name, end, start
    else:
        yield each.name, start, end
