"""Findings from a database's own constraints."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from onetruth.config.sources import Source
from onetruth.engines.constraints.model import DeclaredTable, TableName
from onetruth.engines.constraints.postgres import postgres_tables
from onetruth.engines.constraints.sqlite import sqlite_tables
from onetruth.errors import UsageError, suggest
from onetruth.ontology.discovery.findings import FoundTable, Reference, word

_POSTGRES = ("postgresql://", "postgres://")


def read_database(root: Path, database: str) -> list[DeclaredTable]:
    if database.startswith(_POSTGRES):
        return postgres_tables(database)
    try:
        file = root / Path(database.removeprefix("sqlite:///")).expanduser()
        is_file = file.is_file()
    except (OSError, RuntimeError):
        is_file = False
    if not is_file:
        raise UsageError("The database is neither a postgresql:// URL nor a SQLite file that exists.")
    return sqlite_tables(file)


def declared(
    tables: Sequence[DeclaredTable], schemas: Sequence[str], sources: Sequence[Source], system: str | None
) -> list[FoundTable]:
    """A table that a source loads is put in that source's terms."""
    known = {table.name[0] for table in tables}
    for schema in set(schemas) - known:
        raise UsageError(f'The database has no tables in a schema "{schema}".{suggest(schema, known)}')
    systems = {source.system.lower() for source in sources}
    if system and system.lower() not in systems:
        raise UsageError(f'No source is of the system "{system}".{suggest(system, systems)}')
    chosen = {table.name: table for table in tables if not schemas or table.name[0] in schemas}
    offered = [source for source in sources if not system or source.system.lower() == system.lower()]
    loading = {name: _source_of(table, offered, chosen) for name, table in chosen.items()}

    def spelt(table: TableName, columns: Iterable[str]) -> tuple[str, ...]:
        """Empty if the source leaves one of them out."""
        source = loading[table]
        names = _contract(source) if source else {word(name): name for name in chosen[table].columns}
        found = [names.get(word(name), "") for name in columns]
        return tuple(found) if all(found) else ()

    found = []
    for name, table in chosen.items():
        key = spelt(name, table.primary_key) or next(filter(None, (spelt(name, each) for each in table.unique)), ())
        evidence = "its primary key" if key == spelt(name, table.primary_key) else "a unique constraint"
        source = loading[name]
        asset = source.silver if source else None
        columns = tuple(column.name for column in source.columns) if source else table.columns
        found.append(FoundTable(".".join(name), name[1], name[0], asset, columns, key, evidence))
        for each in (each for each in table.foreign_keys if each.table in chosen):
            own, theirs = spelt(name, each.columns), spelt(each.table, each.references)
            if own and len(own) == len(theirs):
                is_unique = any(
                    keyed and set(own) >= set(keyed) for keyed in (key, *(spelt(name, u) for u in table.unique))
                )
                said = f"a foreign key of {'.'.join(name)}" + ", with on delete cascade" * each.cascades
                found[-1].references.append(
                    Reference(own, ".".join(each.table), theirs, is_unique, said, each.cascades)
                )
    return found


def _contract(source: Source) -> dict[str, str]:
    return {word(text): column.name for column in source.columns for text in (column.name, column.header) if text}


def _source_of(table: DeclaredTable, sources: Sequence[Source], tables: Iterable[TableName]) -> Source | None:
    """The one with its name and most of whose columns it has. Where schemas share a name, its system is the schema."""
    schema, name = table.name
    is_shared = sum(word(other) == word(name) for _, other in tables) > 1
    fitting = [
        source
        for source in sources
        if word(source.table) == word(name)
        and (not is_shared or word(source.system) == word(schema))
        and 2 * len({_contract(source).get(word(column)) for column in table.columns} - {None}) >= len(source.columns)
    ]
    if len(fitting) > 1:
        raise UsageError(f"{' and '.join(s.name for s in fitting)} could each load {name}. Choose with --system.")
    return next(iter(fitting), None)
