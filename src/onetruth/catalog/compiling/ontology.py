"""Puts on assets and columns what the ontology says of them."""

from onetruth.catalog.compiling.draft import Draft
from onetruth.catalog.compiling.references import References
from onetruth.catalog.holdings import asset_of, full_name_of, held_columns, relationships_of
from onetruth.catalog.model import ColumnId, Edge
from onetruth.config.inheritance import origin_of
from onetruth.config.ontology import Relationship


def apply_ontology(draft: Draft) -> None:
    decisions, references = draft.facts.governance.decisions, References(draft, draft.lookup())
    for entity, held in held_columns(decisions):
        # A master has no tables in a project that is built elsewhere.
        if not entity.asset and held.name not in draft.assets:
            continue
        place = references.at("entities", entity.name)
        asset = place.asset(held.name)
        for found in held.columns:
            name = place.column(f"{asset}.{found.name}")
            if name and (column := draft.column(name)):
                column.attribute = column.attribute or found.attribute
                is_mapped = column.attribute == found.attribute
                column.sensitivity |= set(found.sensitivity if is_mapped else place.tags_of(found))
    for source in decisions.sources if decisions.relationships else ():
        sentences = tuple(each.sentence for each in relationships_of(source, decisions))
        for table in (source.bronze, source.silver):
            draft.assets[table].update(relationships=sentences)
    for each in decisions.relationships:
        if each.type == "derives-from":
            _derive(draft, each, references.at("relationships", each.name))


def _derive(draft: Draft, each: Relationship, place: References) -> None:
    """It adds to what a column is known to read, and never claims that to be all."""
    origins = [found for name in each.to_properties for found in _columns(place, each.object, name, each.to_asset)]
    for target in _columns(place, each.subject, each.from_properties[0], each.from_asset):
        column = draft.column(target)
        for origin in (origin for origin in origins if origin != target):
            if column and origin not in column.edges:
                column.reads(Edge(origin=origin, kind="expression", declared=True))
                draft.assets[target[0]].parents.add(origin[0])


def _columns(place: References, name: str, wanted: str, chosen: str | None) -> list[ColumnId]:
    """The property's column in its entity's asset, or else every column that is mapped to it."""
    decisions, assets = place.draft.facts.governance.decisions, place.draft.assets.values()
    entity = next(entity for entity in decisions.entities if entity.name.lower() == name)
    attribute, given = entity.attribute(wanted), full_name_of(chosen, decisions) or asset_of(entity, decisions)
    meant = origin_of(entity, attribute) if attribute else ""
    mapped = [(asset.name, c.name) for asset in assets for c in asset.columns.values() if c.attribute == meant]
    if not given:
        place.attribute(f"{name}.{wanted}")
        return mapped
    asset = place.asset(given)
    own = [column for column in mapped if column[0] == asset]
    return own or list(filter(None, [place.column(f"{asset}.{(attribute and attribute.column) or wanted}")]))
