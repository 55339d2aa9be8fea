"""The properties that each kind of thing must have. Which kinds need which is each rule's scope."""

from collections.abc import Callable, Iterator

from onetruth.catalog.model import Asset
from onetruth.config.meaning import Attribute, Entity
from onetruth.rules.book import Rule
from onetruth.rules.evidence import Evidence, Fault
from onetruth.rules.subjects import Subject, in_scope, subjects_of

Has = Callable[[Evidence, Subject], bool | None]
"""None where the subject cannot have the property."""


def _text(*keys: str) -> Has:
    def has(evidence: Evidence, subject: Subject) -> bool | None:
        held = [getattr(subject.thing, key) for key in keys if hasattr(subject.thing, key)]
        return all((text or "").strip() for text in held) if held else None

    return has


def _classified(evidence: Evidence, subject: Subject) -> bool | None:
    thing = subject.thing
    if isinstance(thing, Asset):
        return any(column.tags for column in thing.columns) if thing.columns else None
    if isinstance(thing, Entity):
        return bool(thing.sensitivity) or any(attribute.sensitivity for attribute in thing.attributes)
    return bool(thing.sensitivity) if isinstance(thing, Attribute) else None


def _from_a_system(evidence: Evidence, subject: Subject) -> bool | None:
    if not isinstance(subject.thing, Asset):
        return None
    behind = (subject.thing, *evidence.upstream(subject.thing))
    return any(asset.kind in ("source", "external") and not asset.same_table_as for asset in behind)


def _approved(evidence: Evidence, subject: Subject) -> bool | None:
    if isinstance(subject.thing, Asset):
        return bool(subject.thing.description) and subject.thing.certified
    is_meaning = isinstance(subject.thing, Entity | Attribute)
    return _text("description", "definition", "approved_by")(evidence, subject) if is_meaning else None


PROPERTIES: dict[str, tuple[str, Has]] = {
    "needs-owner": ("owner", _text("owner")),
    "needs-steward": ("steward", _text("steward")),
    "needs-description": ("description", _text("description", "definition")),
    "needs-classification": ("classification", _classified),
    "needs-source-system": ("source system", _from_a_system),
    "needs-approved-definition": ("approved definition", _approved),
}


def required(evidence: Evidence, rule: Rule) -> Iterator[tuple[Subject, bool]]:
    """Each subject that needs the rule's property, and whether it has it."""
    for subject in subjects_of(evidence).values():
        if not _is_second_name(subject) and in_scope(evidence, rule.scope, subject):
            has = PROPERTIES[rule.name][1](evidence, subject)
            if has is not None:
                yield subject, has


def lacking(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for subject, has in required(evidence, rule):
        if not has:
            kind, colon, name = subject.name.partition(":")
            called = f"The {kind} {name}" if colon else subject.name
            yield Fault(subject.name, f"{called} has no {PROPERTIES[rule.name][0]}.")


def _is_second_name(subject: Subject) -> bool:
    """A loaded source is described once for both its tables, and a dbt source may name another asset's."""
    thing = subject.thing
    return isinstance(thing, Asset) and bool(thing.same_table_as or (thing.source and thing.layer == "bronze"))
