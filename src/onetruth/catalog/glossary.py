"""Everything that the Catalog knows of a vocabulary or a relationship."""

from onetruth.catalog.graph_names import vocabulary_model
from onetruth.catalog.model import Catalog
from onetruth.config.ontology import Cardinality, CodeMapping, Relationship, RelationshipType, Term
from onetruth.values import Value


class VocabularyDescription(Value):
    name: str
    kind: str = "vocabulary"
    description: str | None
    domain: str | None
    owner: str | None
    version: str | None
    """Of its domain's manifest."""
    asset: str
    """The conformed reference table."""
    terms: tuple[Term, ...]
    mappings: tuple[CodeMapping, ...]
    classifies: tuple[str, ...]


class RelationshipDescription(Value):
    name: str
    kind: str = "relationship"
    description: str | None
    domain: str | None
    owner: str | None
    version: str | None
    type: RelationshipType
    cardinality: Cardinality
    inverse: str | None
    from_properties: tuple[str, ...]
    to_properties: tuple[str, ...]


def version_of(catalog: Catalog, domain: str | None) -> str | None:
    return next((each.version for each in catalog.domains if each.name == domain), None)


def describe_term(catalog: Catalog, name: str) -> VocabularyDescription | RelationshipDescription | None:
    """`name` may also be that of a term, as `vocabulary.code`."""
    wanted, _, code = name.strip().lower().partition(".")
    for vocabulary in (each for each in catalog.vocabularies if each.name.lower() == wanted):
        terms = tuple(term for term in vocabulary.terms if code in ("", term.code.lower()))
        if terms or not code:
            coded = (each for each in catalog.relationships if each.type == "classifies" and each.object == wanted)
            return VocabularyDescription(
                **vocabulary.model_dump(include={"name", "description", "domain", "owner", "mappings"}),
                version=version_of(catalog, vocabulary.domain),
                asset=f"silver.{vocabulary_model(wanted)}",
                terms=terms,
                classifies=tuple(each.from_[0] for each in coded),
            )
    found = (each for each in catalog.relationships if wanted in (each.name.lower(), (each.inverse or "").lower()))
    return next((described(catalog, each) for each in found if wanted and not code), None)


def described(catalog: Catalog, relationship: Relationship) -> RelationshipDescription:
    return RelationshipDescription(
        **relationship.model_dump(include={"name", "description", "domain", "owner", "type", "inverse"}),
        version=version_of(catalog, relationship.domain),
        cardinality=relationship.multiplicity,
        from_properties=relationship.from_,
        to_properties=relationship.to,
    )
