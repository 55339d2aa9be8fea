"""The rows of the Iceberg SQL catalog that only Trino has use for: the work catalog, and a name for each version."""

from collections.abc import Collection, Mapping, Sequence

from onetruth.state.connection import Connection
from onetruth.state.database import State
from onetruth.state.iceberg_rows import add_schema, add_tables
from onetruth.state.pointers import VERSIONS, catalog_name
from onetruth.state.records import PRODUCTION

WORK = "onetruth.work"
"""No environment's catalog can have a dot in its name."""
WORK_LOCK = "work catalog"

_PUBLISHED = catalog_name(PRODUCTION)
_VERSIONS = f"iceberg_tables where catalog_name = '{_PUBLISHED}' and table_namespace = '{VERSIONS}'"


def empty_work(state: State, schemas: Mapping[str, str]) -> None:
    """Leaves only `schemas`, each with the place for its new tables. No file is touched."""
    with state.writing() as connection:
        for table in ("iceberg_tables", "iceberg_namespace_properties"):
            connection.run(f"delete from {table} where catalog_name = ?", WORK)
        for schema, location in schemas.items():
            add_schema(connection, WORK, schema, location=location)


def work_schema(state: State, schema: str) -> str | None:
    """The place for its new tables."""
    query = (
        "select property_value from iceberg_namespace_properties "
        "where catalog_name = ? and namespace = ? and property_key = 'location'"
    )
    with state.reading() as connection:
        location: str | None = connection.value(query, WORK, schema)
    return location


def add_work_schema(state: State, schema: str, location: str) -> None:
    with state.writing() as connection:
        add_schema(connection, WORK, schema, location=location)


def work_tables(state: State) -> dict[tuple[str, str], str]:
    """The metadata file of each, by schema and name."""
    query = "select table_namespace, table_name, metadata_location from iceberg_tables where catalog_name = ?"
    with state.reading() as connection:
        return {(schema, name): location for schema, name, location in connection.rows(query, WORK)}


def point_work_table(state: State, name: Sequence[str], location: str) -> None:
    with state.writing() as connection:
        _point(connection, WORK, name[0], name[1], location)


def name_versions(state: State, locations: Mapping[str, str]) -> None:
    """`locations` has a metadata file by name. Most calls write nothing."""
    known = f"select table_name, metadata_location from {_VERSIONS} and table_name in ?"
    with state.reading() as connection:
        found = set(connection.rows(known, list(locations)))
    if missing := locations.items() - found:
        with state.writing() as connection:
            add_schema(connection, _PUBLISHED, VERSIONS)
            for name, location in missing:
                _point(connection, _PUBLISHED, VERSIONS, name, location)


def named_versions(state: State) -> list[str]:
    """Their metadata files."""
    with state.reading() as connection:
        return connection.column(f"select metadata_location from {_VERSIONS}")


def forget_versions(state: State, locations: Collection[str]) -> None:
    listed = list(locations)
    if listed:
        with state.writing() as connection:
            for start in range(0, len(listed), 1000):
                connection.run(f"delete from {_VERSIONS} and metadata_location in ?", listed[start : start + 1000])


def _point(connection: Connection, catalog: str, schema: str, name: str, location: str) -> None:
    same = "catalog_name = ? and table_namespace = ? and table_name = ?"
    connection.run(f"delete from iceberg_tables where {same}", catalog, schema, name)
    add_tables(connection, catalog, {(schema, name): location})
