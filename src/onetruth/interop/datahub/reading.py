"""Reads a file of DataHub's change proposals, or of its older change events."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from onetruth.errors import UsageError
from onetruth.interop.datahub.labels import Label, Said, Term
from onetruth.interop.datahub.urns import FIELD, name_in, table_in
from onetruth.interop.datahub.writing import MARK, Json
from onetruth.interop.proposing.files import json_records, read_text
from onetruth.words import counted

Aspects = Mapping[str, Mapping[str, Json]]
"""By URN, and then by name."""

_MALFORMED = (AttributeError, KeyError, TypeError, ValueError, RecursionError)
_OWNERS_BEST_FIRST = ("BUSINESS_OWNER", "DATAOWNER", "TECHNICAL_OWNER", "PRODUCER", "DEVELOPER", "CUSTOM", "NONE")


def read_datahub(file: Path) -> Said:
    said, aspects = Said(), defaultdict[str, dict[str, Json]](dict)
    records, patches = json_records(read_text(file), file.name), 0
    for number, record in enumerate(records, 1):
        try:
            change = record.get("changeType")
            patches += change == "PATCH"
            if change == "DELETE":
                held = aspects[record["entityUrn"]]
                held.pop(record["aspectName"], None) if record.get("aspectName") else held.clear()
            for urn, name, aspect in _aspects(record) if change not in ("PATCH", "DELETE") else ():
                aspects[urn][name] = aspect
        except _MALFORMED:
            raise UsageError(f"{file.name}: record {number} is not a change proposal or event of DataHub.") from None
    if not records:
        raise UsageError(f"{file.name} holds no change proposal.")
    if patches:
        said.warnings.append(f"{counted(patches, 'proposal')} of the type PATCH left out: export whole aspects.")
    for urn, held in list(aspects.items()):
        try:
            if not held.get("status", {}).get("removed"):
                said.labels.extend(_labels(urn, held, aspects))
                said.terms.extend([_term(urn, aspects)] if "glossaryTermInfo" in held else [])
        except _MALFORMED:
            raise UsageError(f"{file.name}: an aspect of {urn} is not as DataHub writes it.") from None
    return said


def exported_before(file: Path, project: str, fabric: str) -> set[str]:
    """The URNs in an earlier export. Any other file would have another source's datasets removed."""
    records = json_records(read_text(file), file.name)
    try:
        if {record["systemMetadata"]["properties"][MARK] for record in records} == {f"{project},{fabric}"}:
            return {urn for record in records if re.match(r"urn:li:\w+:.", urn := record["entityUrn"])}
    except _MALFORMED:
        pass
    raise UsageError(f"{file.name} is not an export of the project {project} for {fabric}, which --since needs.")


def exported_there(file: Path, project: str, fabric: str) -> set[str]:
    """The URNs in the file that is to be replaced, if that is an earlier export."""
    with suppress(UsageError):
        return exported_before(file, project, fabric)
    return set()


def _aspects(record: Json) -> Iterator[tuple[str, str, Json]]:
    if "proposedSnapshot" in record:
        (snapshot,) = record["proposedSnapshot"].values()
        for kind, aspect in (pair for each in snapshot["aspects"] for pair in each.items()):
            name = kind.rpartition(".")[2]
            yield snapshot["urn"], name[:1].lower() + name[1:], aspect
    else:
        given = record["aspect"]
        yield (
            record["entityUrn"],
            record["aspectName"],
            given["json"] if "json" in given else json.loads(given["value"]),
        )


def _labels(urn: str, held: Mapping[str, Json], aspects: Aspects) -> Iterator[Label]:
    def labelled(table: tuple[str, ...], path: str | None, given: Mapping[str, Any], **people: str | None) -> Label:
        tags = (
            _called(each["tag"], "tagProperties", aspects) for each in (given.get("globalTags") or {}).get("tags", ())
        )
        terms = (_term(each["urn"], aspects) for each in (given.get("glossaryTerms") or {}).get("terms", ()))
        # A path of the second version has the types in it: [version=2.0].[type=string].email
        column = path and re.sub(r"\[[^\]]*=[^\]]*\]\.?", "", path)
        return Label(table, column, people.get("owner"), people.get("steward"), tuple(tags), tuple(terms))

    if (field := FIELD.fullmatch(urn)) and (table := table_in(field[1])):
        yield labelled(table, name_in(field[2]), held)
    elif table := table_in(urn):
        people: dict[str, str] = {}
        for each in held.get("ownership", {}).get("owners", ()):
            kind = name_in(each.get("typeUrn") or "").partition("__system__")[2].upper() or each["type"]
            people.setdefault(kind, name_in(each["owner"]))
        owner = next((people[kind] for kind in _OWNERS_BEST_FIRST if kind in people), None)
        yield labelled(table, None, held, owner=owner, steward=people.get("DATA_STEWARD"))
        for name, key in (("schemaMetadata", "fields"), ("editableSchemaMetadata", "editableSchemaFieldInfo")):
            yield from (labelled(table, each["fieldPath"], each) for each in held.get(name, {}).get(key, ()))


def _term(urn: str, aspects: Aspects) -> Term:
    info = aspects.get(urn, {}).get("glossaryTermInfo", {})
    *groups, name = _called(urn, "glossaryTermInfo", aspects).split(".")
    if parent := info.get("parentNode"):
        groups = _called(parent, "glossaryNodeInfo", aspects).split(".")
    return Term(name, groups[-1] if groups else None, (info.get("definition") or "").strip() or None)


def _called(urn: str, aspect: str, aspects: Aspects) -> str:
    """What is made in DataHub's pages has a random URN, and its name in an aspect."""
    return str(aspects.get(urn, {}).get(aspect, {}).get("name") or name_in(urn))
