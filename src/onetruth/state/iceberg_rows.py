"""Writes the rows that Iceberg's SQL and JDBC catalogs read."""

from collections.abc import Mapping

from onetruth.state.connection import Connection


def add_tables(connection: Connection, catalog: str, locations: Mapping[tuple[str, str], str]) -> None:
    """`locations` has each one's metadata file, by schema and name. The catalog must have none of them."""
    same = {"catalog_name": catalog, "iceberg_type": "TABLE"}
    rows = (
        same | {"table_namespace": schema, "table_name": name, "metadata_location": location}
        for (schema, name), location in locations.items()
    )
    connection.insert("iceberg_tables", *rows)


def add_schema(connection: Connection, catalog: str, schema: str, **properties: str) -> None:
    """In place of any of that name."""
    table, same = "iceberg_namespace_properties", {"catalog_name": catalog, "namespace": schema}
    connection.run(f"delete from {table} where catalog_name = ? and namespace = ?", catalog, schema)
    listed = ({"exists": "true"} | properties).items()
    connection.insert(table, *(same | {"property_key": key, "property_value": value} for key, value in listed))
