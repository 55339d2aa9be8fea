"""A table of an outside database."""

from dataclasses import dataclass

TableName = tuple[str, str]
"""Its schema, and its own name."""


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    table: TableName
    references: tuple[str, ...]
    cascades: bool


@dataclass(frozen=True)
class DeclaredTable:
    name: TableName
    columns: tuple[str, ...]
    primary_key: tuple[str, ...]
    unique: tuple[tuple[str, ...], ...]
    foreign_keys: tuple[ForeignKey, ...]
