"""Checks the names in the ontology, and works out what manifests and `is-a` hand down.

An inherited attribute is its ancestor's very attribute. So each mention of it is rewritten to name that one, and
erasure, masks and licences need know nothing of inheritance.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from onetruth.config.meaning import Attribute, Entity, attributes_of
from onetruth.config.ontology import Relationship, unknown
from onetruth.config.yaml_files import Place, Step, read_yaml
from onetruth.errors import ConfigError

if TYPE_CHECKING:
    from onetruth.config.governance import Decisions


@dataclass(frozen=True)
class Spot:
    """Where a value is written: an entry of a governance file, and the way into it."""

    root: Path
    places: Mapping[tuple[str, str], Place]
    key: str = ""
    name: str = ""
    path: tuple[Step, ...] = ()

    def at(self, key: str, name: str, *path: Step) -> Spot:
        return Spot(self.root, self.places, key, name, path)

    def within(self, *path: Step) -> Spot:
        return self.at(self.key, self.name, *self.path, *path)

    def place(self) -> Place:
        """Reads the file again, since only an error needs the line."""
        from onetruth.config.governance import Decisions

        entry = self.places[self.key, self.name]
        document = read_yaml(self.root, self.root / entry.file, Decisions)
        names = [each.name for each in getattr(document.value, self.key)]
        return document.place(self.key, names.index(self.name), *self.path) if self.name in names else entry

    def error(self, problem: str) -> ConfigError:
        return ConfigError(f"{self.place()}: {problem}")


def resolved(decisions: Decisions, root: Path, places: Mapping[tuple[str, str], Place]) -> Decisions:
    spot = Spot(root, places)
    _require_known_names(decisions, spot)
    if not (decisions.domains or decisions.relationships or any(entity.asset for entity in decisions.entities)):
        return decisions
    decisions = _with_domains(decisions, spot)
    decisions = decisions.model_copy(update={"entities": _with_ancestors(decisions, spot)})
    return _with_held_sources(_with_origins(decisions))


def parents_of(relationships: Sequence[Relationship]) -> dict[str, Relationship]:
    return {each.subject: each for each in relationships if each.type == "is-a"}


def lineage_of(entity: str, relationships: Sequence[Relationship]) -> list[str]:
    """The entity and then its ancestors, nearest first."""
    parents, found = parents_of(relationships), [entity.lower()]
    while found[-1] in parents and parents[found[-1]].object not in found:
        found.append(parents[found[-1]].object)
    return found


def _require_known_names(decisions: Decisions, spot: Spot) -> None:
    entities = {entity.name.lower() for entity in decisions.entities}
    vocabularies = {vocabulary.name.lower() for vocabulary in decisions.vocabularies}
    for entity in decisions.entities:
        for index in (index for index, each in enumerate(entity.attributes) if each.inherited_from):
            where = spot.at("entities", entity.name, "attributes", index, "inherited_from")
            raise where.error("inherited_from is worked out, not written. Declare a relationship of the type is-a.")
    for vocabulary in decisions.vocabularies:
        if vocabulary.name.lower() in entities:
            raise spot.at("vocabularies", vocabulary.name).error(f'An entity is named "{vocabulary.name}" too.')
        codes = {term.code for term in vocabulary.terms}
        for index, mapping in enumerate(vocabulary.mappings if codes else ()):
            for theirs in (theirs for theirs, ours in mapping.codes.items() if ours not in codes):
                where = spot.at("vocabularies", vocabulary.name, "mappings", index, "codes", theirs)
                raise where.error(unknown(f"term of {vocabulary.name}", mapping.codes[theirs], codes))
    steps = {each.name.lower() for each in decisions.relationships}
    for each in decisions.relationships:
        noun, known = ("vocabulary", vocabularies) if each.type == "classifies" else ("entity", entities)
        if each.subject not in entities:
            raise spot.at("relationships", each.name, "from").error(unknown("entity", each.subject, entities))
        if each.object not in known:
            raise spot.at("relationships", each.name, "to").error(unknown(noun, each.object, known))
        if (each.inverse or "").lower() in steps:
            where = spot.at("relationships", each.name, "inverse")
            raise where.error(f'A relationship or an inverse is named "{each.inverse}" already.')
        steps.update([each.inverse.lower()] if each.inverse else ())


def _with_domains(decisions: Decisions, spot: Spot) -> Decisions:
    domains = {domain.name.lower(): domain for domain in decisions.domains}
    manifests: dict[str, str] = {}
    for domain in decisions.domains:
        other = manifests.setdefault(spot.places["domains", domain.name].file, domain.name)
        if other != domain.name:
            raise spot.at("domains", domain.name).error(f"This is the manifest of {other}. Give each domain a file.")

    def placed(key: str, entry: Any) -> Any:
        if not (name := entry.domain or manifests.get(spot.places[key, entry.name].file)) or not domains:
            return entry
        if not (domain := domains.get(name.lower())):
            raise spot.at(key, entry.name, "domain").error(unknown("domain", name, set(domains)))
        return entry.model_copy(update={"domain": domain.name, "owner": entry.owner or domain.owner})

    keys = ("entities", "vocabularies", "relationships")
    return decisions.model_copy(update={k: tuple(placed(k, entry) for entry in getattr(decisions, k)) for k in keys})


def _with_ancestors(decisions: Decisions, spot: Spot) -> tuple[Entity, ...]:
    parents = parents_of(decisions.relationships)
    for each in (each for each in decisions.relationships if each.type == "is-a"):
        where, line = spot.at("relationships", each.name), lineage_of(each.subject, decisions.relationships)
        if parents[each.subject] is not each:
            raise where.error(f"{each.subject} is a {parents[each.subject].object} too. An entity has one parent.")
        if line[-1] in parents:
            raise where.error(f"These entities inherit from each other: {' -> '.join(line)}.")
    entities = {entity.name.lower(): entity for entity in decisions.entities}
    for name in sorted(parents, key=lambda name: len(lineage_of(name, decisions.relationships))):
        entities[name] = _heir(entities[name], entities[parents[name].object])
    return tuple(entities.values())


def _heir(child: Entity, parent: Entity) -> Entity:
    def inherited(above: Attribute) -> Attribute:
        own = child.attribute(above.name) or Attribute(name=above.name)
        taken = {key: getattr(own, key) or getattr(above, key) for key in ("definition", "owner", "steward")}
        return own.model_copy(
            update=taken
            | {
                "approved_by": own.approved_by or (None if own.definition else above.approved_by),
                "deprecation_date": own.deprecation_date or above.deprecation_date,
                "sensitivity": tuple(dict.fromkeys((*own.sensitivity, *above.sensitivity))),
                "inherited_from": above.inherited_from or f"{parent.name}.{above.name}".lower(),
            }
        )

    attributes = {each.name.lower(): each for each in (*child.attributes, *map(inherited, parent.attributes))}
    return child.model_copy(
        update={key: getattr(child, key) or getattr(parent, key) for key in ("owner", "steward")}
        | {
            "attributes": tuple(attributes.values()),
            "sensitivity": tuple(dict.fromkeys((*child.sensitivity, *parent.sensitivity))),
        }
    )


def _with_origins(decisions: Decisions) -> Decisions:
    heirs = {name: each for name, each in attributes_of(decisions.entities).items() if each.inherited_from}
    if not heirs:
        return decisions

    def mapped(entry: Any) -> Any:
        columns = (
            _holding(column.model_copy(update={"attribute": None}), heir.inherited_from or "", heir)
            if (heir := heirs.get((column.attribute or "").lower()))
            else column
            for column in entry.columns
        )
        return entry.model_copy(update={"columns": tuple(columns)})

    def naming(entry: Any) -> Any:
        names = (heirs[name.lower()].inherited_from if name.lower() in heirs else name for name in entry.attributes)
        return entry.model_copy(update={"attributes": tuple(names)})

    changes = dict.fromkeys(("sources", "assets", "systems"), mapped)
    changes |= dict.fromkeys(("masks", "combinations", "licenses"), naming)
    return decisions.model_copy(update={k: tuple(map(f, getattr(decisions, k))) for k, f in changes.items()})


def _with_held_sources(decisions: Decisions) -> Decisions:
    """A contract's column that an entity reads an attribute from is mapped to it, or it would miss its tags."""
    sources = list(decisions.sources)
    for index, source in enumerate(sources):
        spellings = (source.name.lower(), source.silver, source.silver.partition(".")[2])
        for entity in (entity for entity in decisions.entities if (entity.asset or "").lower() in spellings):
            known = {column.name: column.attribute for column in sources[index].columns}
            columns = {column.name: column for column in sources[index].columns}
            for attribute, name in held_by(entity, known, inherits=True):
                columns[name] = _holding(columns[name], origin_of(entity, attribute), entity.in_full(attribute))
            sources[index] = source.model_copy(update={"columns": tuple(columns.values())})
    return decisions.model_copy(update={"sources": tuple(sources)})


def _holding(column: Any, name: str, attribute: Attribute) -> Any:
    """Its own tags grow only by those that the mapping cannot bring."""
    tags = attribute.sensitivity if attribute.inherited_from or (column.attribute or name).lower() != name else ()
    both = tuple(dict.fromkeys((*column.sensitivity, *tags)))
    return column.model_copy(update={"attribute": column.attribute or name, "sensitivity": both})


def origin_of(entity: Entity, attribute: Attribute) -> str:
    return attribute.inherited_from or f"{entity.name}.{attribute.name}".lower()


def held_by(
    entity: Entity, columns: Mapping[str, str | None] | None, inherits: bool
) -> Iterator[tuple[Attribute, str]]:
    """Each attribute that the entity's asset has, with its column.

    `columns` has each column's attribute, if the columns are known. If not, the asset is taken to have the entity's own
    attributes, and with `inherits` its ancestors' too.
    """
    for attribute in (each for each in entity.attributes if each.held is not False):
        wanted = attribute.column or attribute.name
        if columns is None:
            keyed = attribute.name.lower() in map(str.lower, entity.key)
            if inherits or keyed or attribute.held or attribute.column or not attribute.inherited_from:
                yield attribute, wanted
            continue
        mapped = [name for name, meant in columns.items() if (meant or "").lower() == origin_of(entity, attribute)]
        named = [name for name in columns if name.lower() == wanted.lower()]
        if fitting := mapped if len(mapped) == 1 and not attribute.column else named:
            yield attribute, fitting[0]
