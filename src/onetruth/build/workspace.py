"""The private DuckDB files of one build, with the released tables in place."""

import re
from collections.abc import Iterable, Mapping

from onetruth.build.units import Units
from onetruth.dbt.profile import DATABASE, Setup
from onetruth.engines.duckdb.database import Database, QueryError
from onetruth.engines.duckdb.relations import attach, create_table, create_view, search_files_in, transaction
from onetruth.errors import ConfigError
from onetruth.lake.mounting import as_dbt_reads, query_of
from onetruth.lake.store import Lake
from onetruth.state.records import Asset


def open_workspace(setup: Setup, units: Units) -> Database:
    database = Database(setup.work / "spill", setup.database_file(DATABASE), setup.settings.memory_limit)
    search_files_in(database, setup.project)
    names = {node.relation[0].lower() for node in units.graph.nodes.values() if node.relation}
    for name in sorted((names | {alias.lower() for alias in setup.settings.dbt.attach}) - {DATABASE}):
        try:
            attach(database, name, setup.database_file(name), read_only=setup.is_attached(name))
        except QueryError as error:
            database.close()
            raise ConfigError(f'The database "{name}" cannot be attached: {error}') from None
    return database


def prepare(lake: Lake, setup: Setup, units: Units, assets: Mapping[str, Asset], as_tables: Iterable[str]) -> None:
    """Starts afresh, with `assets` as views over the lake. Each must come after the assets that it reads.

    Those in `as_tables` are copied in: dbt rebuilds an incremental model that it finds as a view, without a word.
    """
    for file in setup.work.glob("*.duckdb*"):
        if file.is_file():
            file.unlink()
    copied = _with_referenced(assets, set(as_tables))
    placed = [(relation, name, asset) for name, asset in assets.items() for relation in units.relations_of(name)]
    for relation, name, _ in placed:
        if setup.is_attached(relation[0]):
            raise ConfigError(f'{name} is in the database "{relation[0]}", which dbt.attach makes read-only.')
    one_database = len({relation[0].lower() for relation, _, _ in placed}) == 1
    # One commit is far quicker than hundreds, but a transaction can write to one database only.
    with open_workspace(setup, units) as database, transaction(database, enabled=one_database):
        for relation, name, asset in placed:
            if asset.table and name in copied:
                create_table(database, relation, query_of(lake, asset), asset.ddl)
            else:
                create_view(database, relation, as_dbt_reads(asset, query_of(lake, asset)))


def _with_referenced(assets: Mapping[str, Asset], copied: set[str]) -> set[str]:
    """A foreign key can point only at a real table."""
    for own, asset in reversed(list(assets.items())):
        if own in copied and asset.ddl and " REFERENCES " in asset.ddl[0]:
            words = set(re.findall(r"\w+", asset.ddl[0].partition(" REFERENCES ")[2].lower()))
            copied |= {name for name, other in assets.items() if other.relation and other.relation[2].lower() in words}
    return copied
