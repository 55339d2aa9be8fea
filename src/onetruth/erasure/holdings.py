"""The tables in which a subject's values begin, and how each holds them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from onetruth.erasure.scope import Scope
from onetruth.ingest.keeping_out.roles import companions, on_erase
from onetruth.ingest.keeping_out.subject import Subject


@dataclass(frozen=True)
class Holding:
    asset: str
    owners: Mapping[str, frozenset[str]]
    """The columns that make a row theirs, each with their values."""
    bystanders: Mapping[str, frozenset[str]]
    """The columns in which someone else's row may name them."""
    personal: frozenset[str]
    """The columns that tell one person's record from another's."""
    key: tuple[str, ...] = ()
    source: str = ""
    """Empty for a seed or a model."""
    companions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each of `bystanders`, the columns that say more of the same person."""


def holdings(scope: Scope, subject: Subject) -> list[Holding]:
    entities = {attribute.partition(".")[0] for attribute in subject.values}
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    for (asset, name), attribute in scope.attributes.items():
        if attribute.partition(".")[0] in entities:
            columns[asset][name] = attribute
    sources = {source.silver: source for source in scope.sources.values()}
    found = []
    for asset, attributes in columns.items():
        values = {name: subject.values[each] for name, each in attributes.items() if each in subject.values}
        if source := sources.get(asset):
            owners = {c.name for c in source.columns if c.name in values and on_erase(source, c) == "delete"}
            key, named = source.key, [c for c in source.columns if c.name in values.keys() - owners]
            beside = {c.name: tuple(other.name for other in companions(source, c)) for c in named}
        else:
            owners = set({attributes[name]: name for name in reversed(values)}.values())
            catalogs = (current.stored.assets for current in scope.currents)
            key, beside = next((assets[asset].key for assets in catalogs if asset in assets), ()), {}
        if values:
            own = {name: held for name, held in values.items() if name in owners}
            others = {name: held for name, held in values.items() if name not in owners}
            personal = frozenset({*attributes, *key}.difference(others, *beside.values()))
            found.append(Holding(asset, own, others, personal, key, source.name if source else "", beside))
    return found
