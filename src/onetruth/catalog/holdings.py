"""Which columns hold each entity's attributes and relationships, by what the ontology says."""

from collections.abc import Iterator

from onetruth.config.governance import AssetColumn, AssetDecisions, Decisions
from onetruth.config.inheritance import held_by, lineage_of, origin_of
from onetruth.config.meaning import Entity
from onetruth.config.ontology import Relationship
from onetruth.config.sources import Source


def asset_of(entity: Entity, decisions: Decisions) -> str | None:
    """As it is written, but for a source's or a master's, which get their full names."""
    if master := next((each for each in decisions.masters if each.entity.lower() == entity.name.lower()), None):
        return master.asset()
    return full_name_of(entity.asset, decisions)


def full_name_of(asset: str | None, decisions: Decisions) -> str | None:
    source = _source(asset, decisions)
    return source.silver if source else asset


def held_columns(decisions: Decisions) -> Iterator[tuple[Entity, AssetDecisions]]:
    """For the entities in dbt's models and in masters. A source's contract is mapped when it is read."""
    assets = {entity.name.lower(): asset_of(entity, decisions) for entity in decisions.entities}
    masters = {master.entity.lower(): master for master in decisions.masters}
    for entity in decisions.entities:
        name = entity.name.lower()
        if not (asset := assets[name]) or _source(asset, decisions):
            continue
        known: dict[str, str | None] | None = dict.fromkeys(masters[name].attributes) if name in masters else None
        inherits = not any(assets[each] for each in lineage_of(name, decisions.relationships)[1:])
        columns = (
            AssetColumn(
                name=column,
                # A golden value takes its attribute from the record that it came from.
                attribute=None if known else origin_of(entity, attribute),
                sensitivity=entity.in_full(attribute).sensitivity if known or attribute.inherited_from else (),
            )
            for attribute, column in held_by(entity, known, inherits)
        )
        yield entity, AssetDecisions(name=asset, columns=tuple(columns))


def relationships_of(source: Source, decisions: Decisions) -> list[Relationship]:
    """Those with an end in the source's table."""
    return [each for each in decisions.relationships if source.silver in _ends(each, decisions)]


def _ends(each: Relationship, decisions: Decisions) -> Iterator[str | None]:
    if each.through:
        yield full_name_of(each.through.asset, decisions)
    ends = ((each.subject, each.from_properties, each.from_asset), (each.object, each.to_properties, each.to_asset))
    for name, properties, chosen in ends:
        for entity in decisions.entities:
            is_heir = name == each.subject and name in lineage_of(entity.name, decisions.relationships)
            if entity.name.lower() == name or is_heir:
                yield asset_of(entity, decisions)
        wanted = set(map(str.lower, properties))
        for master in (master for master in decisions.masters if master.entity.lower() == name):
            for source in filter(None, (_source(chosen or origin.name, decisions) for origin in master.sources)):
                if wanted <= {column.name.lower() for column in source.columns}:
                    yield source.silver


def _source(asset: str | None, decisions: Decisions) -> Source | None:
    name = (asset or "").lower()
    fitting = (s for s in decisions.sources if name in (s.name.lower(), s.silver, s.silver.partition(".")[2]))
    return next(fitting, None) if name else None
