"""Entities, attributes, vocabularies and relationships."""

from typing import get_args

from onetruth.catalog.describe import Description
from onetruth.catalog.describe_meaning import describe_any
from onetruth.catalog.model import Catalog
from onetruth.config.labels import Tag
from onetruth.config.ontology import Cardinality, RelationshipType
from onetruth.errors import UsageError
from onetruth.server.replies import Declined
from onetruth.server.site.diagram import diagram_of
from onetruth.server.site.visit import Page, Visit

_MOST_DRAWN = 40


def glossary(visit: Visit) -> Page:
    catalog, name = visit.viewer.catalog, visit.subject.lower()
    every = catalog.relationships
    shared = {
        "types": get_args(RelationshipType),
        "cardinalities": get_args(Cardinality),
        "all_tags": get_args(Tag),
        "vocabularies": {each.name.lower() for each in catalog.vocabularies},
    }
    if not name:
        drawn = diagram_of(every) if 0 < len(every) <= _MOST_DRAWN else None
        return Page("glossary/index", "Glossary", {"catalog": catalog, "diagram": drawn, **shared})
    try:
        # Without its assets' names, so that one of them cannot stand in for a term.
        is_entity = any(each.name.lower() == name.partition(".")[0] for each in catalog.entities)
        found = describe_any(catalog if is_entity else catalog.model_copy(update={"assets": {}}), name)
    except UsageError:
        found = None
    if found is None or isinstance(found, Description):
        raise Declined(404, f'The glossary has no "{visit.subject}".')
    near = [each for each in every if found.name.lower() in (each.subject, each.object, each.name.lower())]
    written = next((each for each in every if each.name == found.name), None)
    values = {"found": found, "diagram": diagram_of(near) if near else None, "written": written, **shared}
    values["own_tags"] = _own_tags(catalog, found.name)
    return Page(f"glossary/{found.kind}", found.name, values)


def _own_tags(catalog: Catalog, name: str) -> tuple[Tag, ...]:
    """Those that are written on the entity or attribute itself."""
    first, _, second = name.partition(".")
    entity = next((each for each in catalog.entities if each.name == first), None)
    found = entity.attribute(second) if entity and second else entity
    return found.sensitivity if found else ()
