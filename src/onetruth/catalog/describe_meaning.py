"""Everything that the Catalog knows of an entity or an attribute."""

from datetime import date

from onetruth.catalog.describe import Description, describe
from onetruth.catalog.glossary import (
    RelationshipDescription,
    VocabularyDescription,
    describe_term,
    described,
    version_of,
)
from onetruth.catalog.model import Catalog, ColumnId, full_name
from onetruth.config.inheritance import lineage_of, origin_of
from onetruth.config.labels import Tag
from onetruth.config.meaning import Attribute, Entity
from onetruth.errors import UsageError, suggest
from onetruth.values import Value


class AttributeDescription(Value):
    name: str
    kind: str = "attribute"
    id: str | None
    previous_names: tuple[str, ...]
    definition: str | None
    approved_by: str | None
    deprecation_date: date | None
    tags: tuple[Tag, ...]
    owner: str | None
    steward: str | None
    inherited_from: str | None
    mapped: tuple[str, ...]
    """The columns that are declared to hold it."""
    fed_by: tuple[str, ...]
    """Every column upstream of those."""
    carried_by: tuple[str, ...]
    """Every column that is made from those, and takes their tags."""


class EntityDescription(Value):
    name: str
    kind: str = "entity"
    id: str | None
    previous_names: tuple[str, ...]
    description: str | None
    approved_by: str | None
    owner: str | None
    steward: str | None
    deprecation_date: date | None
    key: tuple[str, ...]
    attributes: tuple[AttributeDescription, ...]
    domain: str | None
    version: str | None
    """Of its domain's manifest."""
    asset: str | None
    is_a: tuple[str, ...]
    """Its ancestors, nearest first."""
    relationships: tuple[RelationshipDescription, ...]


AnyDescription = (
    Description | EntityDescription | AttributeDescription | VocabularyDescription | RelationshipDescription
)


def describe_any(catalog: Catalog, name: str) -> AnyDescription:
    """An entity wins over an asset's bare name, since the asset can be named with its layer."""
    first, _, second = name.strip().lower().partition(".")
    entity = next((entity for entity in catalog.entities if entity.name.lower() == first), None)
    if entity is None or name.lower() in catalog.assets:
        is_asset = any(name.strip().lower() in (each, each.partition(".")[2]) for each in catalog.assets)
        return (None if is_asset else describe_term(catalog, name)) or describe(catalog, name)
    attributes = tuple(
        _attribute(catalog, entity, each) for each in entity.attributes if second in ("", each.name.lower())
    )
    if not second:
        line = lineage_of(first, catalog.relationships)
        related = (each for each in catalog.relationships if each.subject in line or each.object in line)
        return EntityDescription(
            **entity.model_dump(include=set(EntityDescription.model_fields) - {"attributes"}),
            attributes=attributes,
            version=version_of(catalog, entity.domain),
            is_a=tuple(line[1:]),
            relationships=tuple(described(catalog, each) for each in related),
        )
    if not attributes:
        known = (attribute.name for attribute in entity.attributes)
        raise UsageError(f'{entity.name} has no attribute "{second}".{suggest(second, known)}')
    return attributes[0]


def _attribute(catalog: Catalog, entity: Entity, attribute: Attribute) -> AttributeDescription:
    name, columns = f"{entity.name}.{attribute.name}", catalog.columns_by_id()
    meant = origin_of(entity, attribute)
    mapped = {holder for holder, column in columns.items() if column.attribute == meant}
    feeding: set[ColumnId] = set()
    waiting = list(mapped)
    while waiting:
        new = {edge.origin for edge in columns[waiting.pop()].edges if edge.origin in columns} - feeding - mapped
        feeding |= new
        waiting += new
    carrying = {holder for holder, column in columns.items() if meant in column.attributes} - mapped - feeding
    whole = entity.in_full(attribute)
    return AttributeDescription(
        **whole.model_dump(include=set(AttributeDescription.model_fields) - {"name"}),
        name=name,
        tags=whole.sensitivity,
        mapped=tuple(sorted(map(full_name, mapped))),
        fed_by=tuple(sorted(map(full_name, feeding))),
        carried_by=tuple(sorted(map(full_name, carrying))),
    )
