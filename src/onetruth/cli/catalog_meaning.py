"""Entities, attributes, vocabularies and relationships, for a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from onetruth.catalog.describe_meaning import AttributeDescription, EntityDescription
from onetruth.catalog.glossary import RelationshipDescription, VocabularyDescription
from onetruth.cli.catalog_lines import by_asset, facts, indented, line, tags_of


def entity_lines(entity: EntityDescription) -> Iterator[RenderableType]:
    yield line((entity.name, "bold"), ("entity", "dim"))
    yield line(entity.description or "")
    yield from facts([("Owner", entity.owner or "none"), ("Steward", entity.steward), ("Key", entity.key)])
    yield from facts([("Domain", _domain(entity)), ("Is a", entity.is_a), ("Asset", entity.asset)])
    yield Text()
    for attribute in entity.attributes:
        yield line((attribute.name, "cyan"), tags_of(attribute.tags), attribute.definition or "")
        yield indented(line((f"held by {', '.join(attribute.mapped) or 'no column'}", "dim")), 4)
    yield from [Text()] if entity.relationships else []
    for each in entity.relationships:
        yield line((each.name, "cyan"), _ends(each), (f"{each.type}, {each.cardinality}", "dim"))


def vocabulary_lines(vocabulary: VocabularyDescription) -> Iterator[RenderableType]:
    yield line((vocabulary.name, "bold"), ("vocabulary", "dim"))
    yield line(vocabulary.description or "")
    yield from facts([("Owner", vocabulary.owner or "none"), ("Domain", _domain(vocabulary))])
    yield from facts([("Table", vocabulary.asset), ("Classifies", vocabulary.classifies)])
    yield Text()
    for term in vocabulary.terms:
        yield line((term.code, "cyan"), term.label, (term.definition or "", "dim"))
        for mapping in vocabulary.mappings:
            if theirs := [code for code, ours in mapping.codes.items() if ours == term.code]:
                yield indented(line((f"in {mapping.source}: {', '.join(theirs)}", "dim")), 4)


def relationship_lines(each: RelationshipDescription) -> Iterator[RenderableType]:
    yield line((each.name, "bold"), ("relationship", "dim"))
    yield line(each.description or "")
    yield from facts([("Type", f"{each.type}, {each.cardinality}"), ("Links", _ends(each)), ("Inverse", each.inverse)])
    yield from facts([("Owner", each.owner or "none"), ("Domain", _domain(each))])


def _ends(each: RelationshipDescription) -> str:
    return f"{', '.join(each.from_properties)} → {', '.join(each.to_properties)}"


def _domain(found: EntityDescription | VocabularyDescription | RelationshipDescription) -> str | None:
    return f"{found.domain}, version {found.version}" if found.version else found.domain


def attribute_lines(attribute: AttributeDescription) -> Iterator[RenderableType]:
    yield line((attribute.name, "bold"), ("attribute", "dim"), tags_of(attribute.tags))
    yield line(attribute.definition or "")
    yield from facts(
        [
            ("Owner", attribute.owner or "none"),
            ("Steward", attribute.steward),
            ("Approved by", attribute.approved_by),
            ("Inherited from", attribute.inherited_from),
            ("Held by", by_asset(attribute.mapped) or "no column"),
            ("Fed by", by_asset(attribute.fed_by)),
            ("Carried on by", by_asset(attribute.carried_by)),
        ]
    )
