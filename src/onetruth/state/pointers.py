"""The live tables, and the Iceberg SQL catalog in which outside engines find what is published."""

from onetruth.state.connection import Connection
from onetruth.state.database import State, read_property, write_property
from onetruth.state.iceberg_rows import add_schema, add_tables
from onetruth.state.records import PRODUCTION, Asset, Table
from onetruth.state.seals import SEALS, break_seal

VERSIONS = "onetruth_versions"
"""The schema in which Trino finds the tables of any release. It is no part of what an environment shows."""
_APART = [VERSIONS, SEALS]
_SCHEMAS = {"iceberg_tables": "table_namespace", "iceberg_namespace_properties": "namespace"}
_SHOWN = (
    "environments join release_assets using (release_id) join asset_versions on id = version_id "
    "where environments.name = ? and shown"
)


def catalog_name(environment: str) -> str:
    return "onetruth" if environment == PRODUCTION else f"onetruth_{environment}"


def live(state: State, environment: str) -> dict[str, Table]:
    """The environment's own live tables, and production's where it has none."""
    query = "select name, body from live_tables where environment in ? order by environment = ?, name"
    with state.reading() as connection:
        found = connection.rows(query, [PRODUCTION, environment], environment)
    return {name: Table.model_validate_json(body) for name, body in found}


def all_live(state: State) -> list[tuple[str, Table]]:
    return [(name, table) for (_, name), table in live_everywhere(state).items()]


def live_everywhere(state: State) -> dict[tuple[str, str], Table]:
    """By environment and name."""
    with state.reading() as connection:
        found = connection.rows("select environment, name, body from live_tables")
    return {(environment, name): Table.model_validate_json(body) for environment, name, body in found}


def move_live(state: State, environment: str, name: str, table: Table, spooled_through: int = 0) -> None:
    """`spooled_through` is the last of the spooled rows that `table` has taken in."""
    with state.writing() as connection:
        if environment == PRODUCTION and name.startswith("bronze."):
            _unseal_if_changed(connection, name, table)
        connection.run("delete from live_tables where environment = ? and name = ?", environment, name)
        row = {"name": name, "metadata_file": table.metadata, "body": table.model_dump_json()}
        connection.insert("live_tables", row | {"environment": environment})
        connection.run("delete from spooled_rows where name = ? and id <= ?", name, spooled_through)
        point_catalog(connection, environment)


def _unseal_if_changed(connection: Connection, name: str, table: Table) -> None:
    """A delivery can bring a column, which outside engines see at once."""
    before = _in_production(connection, name)
    if before is None or before.columns != table.columns:
        break_seal(connection, name)


def _in_production(connection: Connection, name: str) -> Table | None:
    body = connection.value("select body from live_tables where environment = ? and name = ?", PRODUCTION, name)
    return Table.model_validate_json(body) if body else None


def spool(state: State, name: str, *bodies: str) -> None:
    if bodies:
        with state.writing() as connection:
            connection.insert("spooled_rows", *({"name": name, "body": body} for body in bodies))


def spool_size(state: State) -> int:
    with state.reading() as connection:
        return int(connection.value("select count(*) from spooled_rows"))


def observed(state: State, name: str) -> tuple[Table | None, dict[int, str]]:
    """An observation table and its spooled rows, as of one moment."""
    with state.reading() as connection:
        spooled = connection.rows("select id, body from spooled_rows where name = ? order by id", name)
        return _in_production(connection, name), dict(spooled)


def quarantined(state: State, environment: str) -> dict[str, int]:
    """The files of the rows that the environment's release keeps in quarantine, and how many each has."""
    query = f"select body from {_SHOWN} and body like ? order by release_assets.name"
    with state.reading() as connection:
        bodies = connection.column(query, environment, '%"quarantine":{%')
    found = (Asset.model_validate_json(body).quarantine for body in bodies)
    return {held.file: held.rows for held in found if held and held.file}


def recorded_root(state: State) -> str | None:
    """The folder that the Iceberg metadata names."""
    with state.reading() as connection:
        return read_property(connection, "root")


def record_root(state: State, root: str) -> None:
    with state.writing() as connection:
        point_at(connection, root)


def point_at(connection: Connection, root: str) -> None:
    write_property(connection, "root", root)
    for table, schema in _SCHEMAS.items():
        connection.run(f"delete from {table} where {schema} in ?", _APART)
    for environment in environments(connection):
        point_catalog(connection, environment)


def environments(connection: Connection) -> list[str]:
    """Those that have a release or a live table."""
    return connection.column("select name from environments union select environment from live_tables")


def published(connection: Connection, environment: str) -> dict[str, str]:
    """Where the metadata is of each table that the environment's catalog is to show."""
    released = f"select release_assets.name, metadata_file from {_SHOWN} and metadata_file is not null"
    moving = "select name, metadata_file from live_tables where environment = ?"
    root = read_property(connection, "root")
    return {
        name: f"{root}/{file}" for query in (released, moving) for name, file in connection.rows(query, environment)
    }


def point_catalog(connection: Connection, environment: str) -> None:
    """Makes the environment's Iceberg catalog show its release and its live tables, in the caller's transaction."""
    catalog = catalog_name(environment)
    for table, schema in _SCHEMAS.items():
        connection.run(f"delete from {table} where catalog_name = ? and {schema} not in ?", catalog, _APART)
    tables = {name.partition(".")[::2]: location for name, location in published(connection, environment).items()}
    add_tables(connection, catalog, tables)
    for schema in {schema for schema, _ in tables}:
        add_schema(connection, catalog, schema)
