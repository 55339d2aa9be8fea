"""Drafts a source that is no folder of files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from onetruth.config.live import TABLE_KINDS
from onetruth.errors import UsageError, suggest
from onetruth.ingest.draft import Draft
from onetruth.project.authoring import Drafted, as_word, new_contract_file


def add_live_source(
    project: Path, kind: str, what: str, name: str | None, key: Sequence[str], given: Mapping[str, object], write: bool
) -> Drafted:
    """`what` is its table or topic, and `given` holds the other keys of its kind."""
    if "://" in what:
        raise UsageError("Give the table or topic, and put the URL in an environment variable: --set url_env=NAME")
    name = name or f"{kind}.{as_word(what.rpartition('.')[2], 'table')}"
    contract = new_contract_file(project, name, write)
    draft = draft_live(project, kind, what, name, key, given)
    if write:
        (project / contract).parent.mkdir(parents=True, exist_ok=True)
        (project / contract).write_text(draft.yaml, encoding="utf-8")
    return Drafted(source=name, file=contract.as_posix() if write else None, yaml=draft.yaml, notes=list(draft.notes))


def draft_live(
    project: Path, kind: str, what: str, name: str, key: Sequence[str], given: Mapping[str, object]
) -> Draft:
    if kind in TABLE_KINDS:
        from onetruth.ingest.databases.drafting import draft_table

        return draft_table(project, name, kind, {**given, "table": what}, key)
    raise UsageError(f'A source of kind "{kind}" cannot be drafted.{suggest(kind, ("files", *TABLE_KINDS))}')
