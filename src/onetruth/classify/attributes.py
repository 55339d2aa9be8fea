"""Finds the business attribute that a column holds, where exactly one fits."""

from collections.abc import Sequence

from onetruth.catalog.model import Asset
from onetruth.classify.names import is_bare_name, kind_named, subject_named, words
from onetruth.config.meaning import Entity
from onetruth.config.proposals import DataKind


def fitting_attribute(entities: Sequence[Entity], asset: Asset, column: str, kind: DataKind) -> str | None:
    mapped = {(each.attribute or "").partition(".")[0] for each in asset.columns}
    ranked: dict[tuple[bool, bool, bool], list[str]] = {}
    for entity in filter(_is_person, entities):
        for attribute in entity.attributes:
            is_general = is_bare_name(attribute.name)
            if kind != ("person_name" if is_general else kind_named(attribute.name)):
                continue
            is_same = words(column).endswith(words(attribute.name)) and not is_general
            # A last name is a name, but it is no first name.
            if kind in ("person_name", "coordinates", "national_id") and not (is_same or is_general):
                continue
            is_named = words(entity.name) in words(f"{asset.name} {column}")
            rank = (entity.name.lower() in mapped, is_named, is_same)
            ranked.setdefault(rank, []).append(f"{entity.name}.{attribute.name}".lower())
    best = ranked[max(ranked)] if ranked else []
    return best[0] if len(best) == 1 else None


def _is_person(entity: Entity) -> bool:
    tags = {tag for attribute in entity.attributes for tag in entity.in_full(attribute).sensitivity}
    subject = subject_named(entity.name)
    return subject == "people" or (subject is None and not tags.isdisjoint({"pii_direct", "pii_indirect"}))
