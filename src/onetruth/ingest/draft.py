"""Drafts a source's contract from one of its files."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

import yaml
from pydantic import ValidationError

from onetruth.config.remote import Remote
from onetruth.config.sources import Expect, Mode, ReadOptions, Source
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.parquet import scan
from onetruth.errors import Refusal, UsageError, suggest
from onetruth.ingest.bronze import SYSTEM_COLUMNS, Layout, Stamp, read_into_bronze
from onetruth.ingest.check import FileCheck, check_bronze
from onetruth.ingest.formats.header import is_figure
from onetruth.ingest.proposals import Proposal, find_key, propose
from onetruth.ingest.scratch import scratch_folder
from onetruth.values import Value


class Draft(Value):
    source: Source
    yaml: str
    """A whole governance file."""
    notes: tuple[str, ...] = ()
    """What the user must check."""


def draft_source(
    database: Database,
    file: Path,
    shown: str,
    name: str,
    path: str,
    mode: Mode,
    key: Sequence[str],
    read: ReadOptions,
    remote: Remote | None = None,
) -> Draft:
    stamp = Stamp(batch_id=0, system="", loaded_at=datetime.now(UTC))
    with scratch_folder(database) as folder:
        bronze = folder / "bronze"
        made = read_into_bronze(database, file, shown, read, (), stamp, SYSTEM_COLUMNS, bronze)
        layout = made.layout
        if not any(column.header for column in layout.columns) and layout.is_json:
            raise Refusal(f"{shown}: has no records with keys to draft a contract from. Use a file that has some.")
        proposals = propose(database, scan(made.columns, [bronze]), layout)
        columns = tuple(proposal.column for proposal in proposals)
        keys = tuple(_key_name(proposals, layout, wanted, shown) for wanted in key)
        try:
            source = Source(name=name, path=path, mode=mode, key=keys, read=_pinned(read, layout), columns=columns)
        except ValidationError as error:
            raise UsageError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
        lenient = source.model_copy(update={"expect": Expect(min_rows=0, max_rejected=1)})
        check = check_bronze(database, bronze, made, shown, lenient)
    expect, loosened = _expectation(check)
    source = source.model_copy(update={"expect": expect, "remote": remote or Remote()})
    notes = [*made.notes, *(f"{p.column.name} {p.remark}" for p in proposals if p.remark), *loosened, *check.problems]
    if layout.headed and not layout.is_json and any(is_figure(column.header) for column in layout.columns):
        notes.append("the header has numbers in it; if that row is data, set read.header_row to 0")
    return Draft(source=source, yaml=as_yaml(source, proposals), notes=tuple(notes))


def _key_name(proposals: Sequence[Proposal], layout: Layout, wanted: str, shown: str) -> str:
    if found := find_key(proposals, layout, wanted):
        return found
    names = [proposal.column.name for proposal in proposals]
    raise UsageError(f'{shown} has no column "{wanted}" to be the key.{suggest(wanted, names)}')


def _pinned(read: ReadOptions, layout: Layout) -> ReadOptions:
    """Where the records are, which a later file with none, or with more arrays, could leave in doubt."""
    return read.model_copy(update={"records": layout.records}) if layout.records else read


def _expectation(check: FileCheck) -> tuple[Expect, list[str]]:
    """The default, loosened only as far as this file needs, and what to say about that."""
    usual, notes = Expect(), []
    share = math.ceil(100 * check.rejected / check.rows) / 100 if check.rejected else 0
    if check.dead_letters:
        first = check.dead_letters[0]
        notes.append(f"{check.rejected:,} of {check.rows:,} rows are rejected; on line {first.line:,}, {first.reason}")
    if share > usual.max_rejected:
        notes.append(f"expect.max_rejected is raised to {share:g} so that this file passes; lower it again")
    if not check.accepted:
        notes.append("expect.min_rows is 0 because this file has no rows to accept; raise it if others always have")
    return Expect(min_rows=min(usual.min_rows, check.accepted), max_rejected=max(usual.max_rejected, share)), notes


def as_yaml(source: Source, proposals: Sequence[Proposal]) -> str:
    given = source.model_dump(mode="json", exclude_defaults=True, exclude={"columns"})
    place: dict[str, object] = {source.kind: given.get(source.kind, {})} if source.is_live else {"path": source.path}
    settings = {"name": source.name, "kind": source.kind, **place, "mode": source.mode} | given
    first, *others = (f"{key}: {_flow(value)}" for key, value in settings.items())
    lines = ["sources:", f"  - {first}", *(f"    {line}" for line in others), "    columns:"]
    for proposal in proposals:
        if proposal.remark:
            lines.append(f"      # {proposal.column.name} {proposal.remark}.")
        lines.append(f"      - {_flow(proposal.column.model_dump(mode='json', exclude_defaults=True))}")
    return "\n".join(lines) + "\n"


def _flow(value: object) -> str:
    """A value on one line. Text is quoted unless every YAML reader takes it as the same text."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if not isinstance(value, str):
        return str(value).lower()
    if re.fullmatch(r"[^\W\d][\w./*-]*", value) and yaml.safe_load(value) == value:
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=math.inf).strip()
