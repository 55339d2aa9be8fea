"""Drafts a source's contract from one of its files."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from onetruth.config.sources import ContractColumn, Mode, ReadOptions, Source
from onetruth.engines.duckdb.database import Database
from onetruth.values import Value


class Draft(Value):
    source: Source
    yaml: str
    notes: tuple[str, ...] = ()


def draft_source(
    database: Database, file: Path, shown: str, name: str, path: str, mode: Mode, key: Sequence[str], read: ReadOptions
) -> Draft:
    with file.open(encoding="utf-8-sig") as text:
        columns = tuple(ContractColumn(name=header, type="varchar") for header in text.readline().strip().split(","))
    source = Source(name=name, path=path, mode=mode, key=tuple(key), read=read, columns=columns)
    document = {"sources": [source.model_dump(mode="json", exclude_defaults=True)]}
    return Draft(source=source, yaml=yaml.safe_dump(document, sort_keys=False))
