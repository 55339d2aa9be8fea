"""Drafts a collector's source from a file of the records that it gives."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from onetruth.config.sources import Mode, ReadOptions, Source
from onetruth.config.streams import Collector
from onetruth.config.yaml_files import parse_options
from onetruth.engines.duckdb.database import Database
from onetruth.errors import UsageError
from onetruth.ingest.draft import Draft, as_yaml, draft_source
from onetruth.ingest.proposals import Proposal


def draft_collector(
    database: Database, sample: Path, name: str, given: Mapping[str, object], mode: Mode, key: Sequence[str]
) -> Draft:
    collector = parse_options(given, Collector)
    if not sample.is_file() or sample.suffix.lower() not in (".json", ".jsonl", ".ndjson"):
        raise UsageError(f"{sample.name} is no .json or .jsonl file. Give one with some of the collector's records.")
    draft = draft_source(database, sample, sample.name, name, "sample", mode, key, ReadOptions())
    kept = draft.source.model_dump(include={"name", "mode", "key", "expect", "columns"}, exclude_defaults=True)
    source = parse_options(kept | {"kind": "collector", "collector": collector}, Source)
    notes = (*draft.notes, f'the sample has not landed; land a run with: onetruth.open().collect("{name}", records)')
    return Draft(source=source, yaml=as_yaml(source, list(map(Proposal, source.columns))), notes=notes)
