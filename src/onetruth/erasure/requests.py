"""Checks what is asked for, and works out its subject. No message here repeats a value."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from onetruth.config.meaning import Entity, License
from onetruth.engines.duckdb.database import Database
from onetruth.erasure.finding.identifying import identify
from onetruth.erasure.finding.lives import Choice
from onetruth.erasure.finding.traces import names_in
from onetruth.erasure.journal import Journal
from onetruth.erasure.reports import Erasure
from onetruth.erasure.scope import Scope
from onetruth.errors import Refusal, UsageError, suggest
from onetruth.ingest.keeping_out.mentions import fold
from onetruth.ingest.keeping_out.subject import Subject
from onetruth.lake.store import Lake
from onetruth.state.authors import operator

_FORMS = "Give ENTITY ATTRIBUTE=VALUE, as in person email=ada@example.com, or else one of --license and --resume."


@dataclass(frozen=True)
class Request:
    entity: str | None = None
    identifier: str | None = None
    """As `attribute=value`."""
    license: str | None = None
    reference: str | None = None
    resume: bool = False
    doubtful: Choice | None = None

    def __post_init__(self) -> None:
        names_someone = bool(self.entity or self.identifier)
        whole = bool(self.entity and "=" in (self.identifier or ""))
        if names_someone + bool(self.license) + self.resume != 1 or names_someone != whole:
            raise UsageError(_FORMS)
        if self.doubtful not in (None, "erase", "keep"):
            raise UsageError("--doubtful takes erase or keep.")
        if re.search(r"[\x00-\x1f\ud800-\udfff]", self.value):
            raise UsageError("The value has a line break or a control character. Erase one value at a time.")

    @property
    def attribute(self) -> str:
        return (self.identifier or "").partition("=")[0].strip().lower().removeprefix(f"{self.entity}.".lower())

    @property
    def value(self) -> str:
        return (self.identifier or "").partition("=")[2].strip()

    def continues(self, journal: Journal) -> bool:
        report = journal.report
        asked = (self.entity, self.attribute, self.value, self.license)
        recorded = (report.entity, report.attribute, journal.value, report.license)
        return self.resume or [fold(part or "") for part in asked] == [fold(part or "") for part in recorded]


def open_journal(lake: Lake, database: Database, scope: Scope, request: Request) -> Journal:
    report = Erasure(status="planned", requested_by=operator(), requested_at=datetime.now(UTC))
    if request.license:
        terms = _ended_license(scope, request.license)
        report = report.model_copy(update={"license": terms.name, "reference": request.reference})
        return Journal(report=report, terms=terms, subject=Subject(purged=scope.licensed(terms)))
    entity = _entity(scope, request)
    attribute = f"{entity.name}.{request.attribute}".lower()
    found = identify(lake, database, scope, entity, attribute, request.value, request.doubtful)
    subject = found.subject
    if request.reference and names_in(request.reference, subject.texts):
        raise UsageError("The reference goes on the certificate, so it must not hold the value. Use a ticket's number.")
    spellings = {fold(request.value), fold(request.value).lstrip("+0")}
    aliases = sum(len({fold(each.strip()) for each in values} - spellings) for values in subject.values.values())
    asked = {"entity": entity.name, "attribute": request.attribute, "reference": request.reference, "aliases": aliases}
    report = report.model_copy(update=asked | {"matched": found.matched, "doubtful": request.doubtful})
    return Journal(report=report, value=request.value, subject=subject, left=found.left)


def _entity(scope: Scope, request: Request) -> Entity:
    released = (entity for current in scope.currents for entity in current.stored.entities)
    entities = {entity.name.lower(): entity for entity in (*released, *scope.decisions.entities)}
    name = (request.entity or "").lower()
    if name not in entities:
        raise UsageError(f"No entity has that name.{suggest(name, entities) or ' Declare one under entities.'}")
    attributes = [attribute.name.lower() for attribute in entities[name].attributes]
    if request.attribute not in attributes:
        raise UsageError(f"The entity {name} has no such attribute.{suggest(request.attribute, attributes)}")
    inherited = entities[name].attributes[attributes.index(request.attribute)].inherited_from
    return entities[inherited.partition(".")[0] if inherited else name]


def _ended_license(scope: Scope, name: str) -> License:
    licenses = {terms.name.lower(): terms for terms in scope.decisions.licenses}
    if (terms := licenses.get(name.lower())) is None:
        raise UsageError(f'No licence is named "{name}".{suggest(name, licenses)}')
    if not terms.has_ended(datetime.now(UTC).date()):
        runs = f"runs until {terms.expires}" if terms.expires else "has no end"
        raise Refusal(
            f'The licence "{terms.name}" {runs}, so nothing was purged. If it has ended, correct its expires.'
        )
    return terms
