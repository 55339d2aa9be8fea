"""The ontology as OWL, with its vocabularies as SKOS schemes."""

from collections.abc import Collection, Iterator

from onetruth.catalog.model import Catalog
from onetruth.config.inheritance import origin_of
from onetruth.config.meaning import Entity
from onetruth.config.ontology import Relationship, Vocabulary
from onetruth.graph.turtle import Namespace, string, triple

Statements = Iterator[str]


def property_iri(names: Namespace, entity: Entity | None, owner: str, name: str) -> str:
    """An inherited attribute is its ancestor's."""
    attribute = entity.attribute(name) if entity else None
    return names.iri("attribute", origin_of(entity, attribute) if entity and attribute else f"{owner}.{name}".lower())


class Axioms:
    def __init__(self, catalog: Catalog, names: Namespace, shown: Collection[str]) -> None:
        """`shown` has the names of the entities and vocabularies to describe."""
        self._catalog, self._names, self._shown = catalog, names, shown
        self._entities = {entity.name.lower(): entity for entity in catalog.entities}

    def __iter__(self) -> Statements:
        catalog, iri = self._catalog, self._names.iri
        every: list[Entity | Vocabulary] = [*catalog.entities, *catalog.vocabularies]
        things = [each for each in every if each.name.lower() in self._shown]
        for domain in (domain for domain in catalog.domains if any(each.domain == domain.name for each in things)):
            yield from self._about(iri("domain", domain.name.lower()), "owl:Ontology", domain.name, domain.description)
            yield triple(iri("domain", domain.name.lower()), "owl:versionInfo", string(domain.version))
        for each in things:
            kind, name = ("entity", "owl:Class") if isinstance(each, Entity) else ("vocabulary", "skos:ConceptScheme")
            yield from self._about(iri(kind, each.name.lower()), name, each.name, each.description, each.domain)
            yield from self._attributes(each) if isinstance(each, Entity) else ()
        for relationship in catalog.relationships:
            if relationship.subject in self._shown and relationship.object in self._shown:
                yield from self._relationship(relationship)

    def _attributes(self, entity: Entity) -> Statements:
        for attribute in (each for each in entity.attributes if not each.inherited_from):
            iri = property_iri(self._names, entity, entity.name, attribute.name)
            yield from self._about(iri, "owl:DatatypeProperty", attribute.name, attribute.definition)
            yield triple(iri, "rdfs:domain", self._names.iri("entity", entity.name.lower()))

    def _relationship(self, each: Relationship) -> Statements:
        names = self._names
        if each.type == "derives-from":
            derived = property_iri(names, self._entities.get(each.subject), each.subject, each.from_properties[0])
            for name in each.to_properties:
                origin = property_iri(names, self._entities.get(each.object), each.object, name)
                yield triple(derived, "prov:wasDerivedFrom", origin)
            return
        iri, subject = names.iri("relationship", each.name.lower()), names.iri("entity", each.subject)
        target = "skos:Concept" if each.type == "classifies" else names.iri("entity", each.object)
        yield from self._about(iri, "owl:ObjectProperty", each.name, each.description, each.domain)
        yield triple(iri, "rdfs:domain", subject)
        yield triple(iri, "rdfs:range", target)
        # Not owl:FunctionalProperty, from which a reasoner would take two parents to be one company.
        yield triple(iri, names.iri("cardinality"), string(each.multiplicity))
        yield triple(iri, "dcterms:type", string(each.type))
        if each.type == "is-a":
            yield triple(subject, "rdfs:subClassOf", target)
        if each.inverse:
            yield triple(names.iri("relationship", each.inverse.lower()), "owl:inverseOf", iri)

    def _about(self, iri: str, kind: str, label: str, comment: str | None, domain: str | None = None) -> Statements:
        yield triple(iri, "a", kind)
        yield triple(iri, "rdfs:label", string(label))
        if comment:
            yield triple(iri, "rdfs:comment", string(comment))
        if domain:
            yield triple(iri, "rdfs:isDefinedBy", self._names.iri("domain", domain.lower()))
