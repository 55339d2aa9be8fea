"""The tables of the state database. A change here needs a migration, and its name in `database.REVISION`."""

from sqlalchemy import Boolean, Column, Connection, ForeignKey, MetaData, String, Table, Text, text

from onetruth.state.column_types import ID, Key
from onetruth.state.database import REVISION

metadata = MetaData()

properties = Table(
    "properties",
    metadata,
    Column("name", Key, primary_key=True),
    Column("value", Text, nullable=False),
)

releases = Table(
    "releases",
    metadata,
    Column("id", ID, primary_key=True),
    Column("environment", Key, nullable=False, index=True),
    Column("rolled_back", Boolean, nullable=False),
    Column("body", Text, nullable=False),
    Column("tests", Text, nullable=False),
    sqlite_autoincrement=True,
)

asset_versions = Table(
    "asset_versions",
    metadata,
    Column("id", Key, primary_key=True),
    Column("metadata_file", Text),
    Column("body", Text, nullable=False),
)

release_assets = Table(
    "release_assets",
    metadata,
    Column("release_id", ForeignKey("releases.id", ondelete="CASCADE"), primary_key=True),
    Column("shown", Boolean, primary_key=True),
    Column("name", Key, primary_key=True),
    Column("alias", Key),
    Column("version_id", ForeignKey("asset_versions.id"), nullable=False, index=True),
)

environments = Table(
    "environments",
    metadata,
    Column("name", Key, primary_key=True),
    Column("release_id", ForeignKey("releases.id"), nullable=False),
)

batches = Table(
    "batches",
    metadata,
    Column("id", ID, primary_key=True, autoincrement=False),
    Column("source", Key, nullable=False, index=True),
    Column("body", Text, nullable=False),
)

derivations = Table(
    "derivations",
    metadata,
    Column("contract_key", Key, primary_key=True),
    Column("batch_id", ForeignKey("batches.id"), primary_key=True),
    Column("environment", Key, primary_key=True),
    Column("body", Text, nullable=False),
)

# Tables that move outside releases: Bronze as it lands, dead letters and observations.
live_tables = Table(
    "live_tables",
    metadata,
    Column("environment", Key, primary_key=True),
    Column("name", Key, primary_key=True),
    Column("metadata_file", Text, nullable=False),
    Column("body", Text, nullable=False),
)

# Rows of observation tables that wait for a run to move them into Iceberg.
spooled_rows = Table(
    "spooled_rows",
    metadata,
    Column("id", ID, primary_key=True),
    Column("name", Key, nullable=False),
    Column("body", Text, nullable=False),
    sqlite_autoincrement=True,
)

documents = Table(
    "documents",
    metadata,
    Column("kind", Key, primary_key=True),
    Column("key", Key, primary_key=True),
    Column("body", Text, nullable=False),
)

# These two have the shape that Iceberg's SQL and JDBC catalogs read.
iceberg_tables = Table(
    "iceberg_tables",
    metadata,
    Column("catalog_name", String(255), primary_key=True),
    Column("table_namespace", String(255), primary_key=True),
    Column("table_name", String(255), primary_key=True),
    Column("metadata_location", String(1000)),
    Column("previous_metadata_location", String(1000)),
    Column("iceberg_type", String(5)),
)

iceberg_namespace_properties = Table(
    "iceberg_namespace_properties",
    metadata,
    Column("catalog_name", String(255), primary_key=True),
    Column("namespace", String(255), primary_key=True),
    Column("property_key", String(255), primary_key=True),
    Column("property_value", String(1000), nullable=False),
)


def create_tables(connection: Connection) -> None:
    """Without the cost of loading Alembic."""
    metadata.create_all(connection, checkfirst=False)
    connection.execute(text("create table alembic_version (version_num varchar(32) primary key)"))
    connection.execute(text("insert into alembic_version values (:revision)"), {"revision": REVISION})
