"""Entities and attributes, for a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from onetruth.catalog.describe_meaning import AttributeDescription, EntityDescription
from onetruth.cli.catalog_lines import by_asset, facts, indented, line, tags_of


def entity_lines(entity: EntityDescription) -> Iterator[RenderableType]:
    yield line((entity.name, "bold"), ("entity", "dim"))
    yield line(entity.description or "")
    yield from facts([("Owner", entity.owner or "none"), ("Steward", entity.steward), ("Key", entity.key)])
    yield Text()
    for attribute in entity.attributes:
        yield line((attribute.name, "cyan"), tags_of(attribute.tags), attribute.definition or "")
        yield indented(line((f"held by {', '.join(attribute.mapped) or 'no column'}", "dim")), 4)


def attribute_lines(attribute: AttributeDescription) -> Iterator[RenderableType]:
    yield line((attribute.name, "bold"), ("attribute", "dim"), tags_of(attribute.tags))
    yield line(attribute.definition or "")
    yield from facts(
        [
            ("Owner", attribute.owner or "none"),
            ("Steward", attribute.steward),
            ("Approved by", attribute.approved_by),
            ("Held by", by_asset(attribute.mapped) or "no column"),
            ("Fed by", by_asset(attribute.fed_by)),
            ("Carried on by", by_asset(attribute.carried_by)),
        ]
    )
