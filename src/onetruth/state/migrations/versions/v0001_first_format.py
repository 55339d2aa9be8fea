"""Releases, batches and the Iceberg catalog."""

from alembic import op
from sqlalchemy import Boolean, Column, ForeignKey, Integer, String, Text

revision = "0001"
down_revision = None


def _key(name: str, length: int = 255) -> Column[str]:
    return Column(name, String(length), primary_key=True)


def _text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False)


def upgrade() -> None:
    op.create_table("properties", _key("name"), _text("value"))
    op.create_table(
        "releases",
        Column("id", Integer, primary_key=True),
        Column("environment", String(255), nullable=False, index=True),
        Column("rolled_back", Boolean, nullable=False),
        _text("body"),
        _text("tests"),
        sqlite_autoincrement=True,
    )
    op.create_table("asset_versions", _key("id", 64), Column("metadata_file", Text), _text("body"))
    op.create_table(
        "release_assets",
        Column("release_id", Integer, ForeignKey("releases.id", ondelete="CASCADE"), primary_key=True),
        Column("shown", Boolean, primary_key=True),
        _key("name"),
        Column("alias", String(255)),
        Column("version_id", String(64), ForeignKey("asset_versions.id"), nullable=False, index=True),
    )
    op.create_table(
        "environments", _key("name"), Column("release_id", Integer, ForeignKey("releases.id"), nullable=False)
    )
    op.create_table(
        "batches",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("source", String(255), nullable=False, index=True),
        _text("body"),
    )
    op.create_table(
        "derivations",
        _key("contract_key", 64),
        Column("batch_id", Integer, ForeignKey("batches.id"), primary_key=True),
        _key("environment"),
        _text("body"),
    )
    op.create_table("live_tables", _key("environment"), _key("name"), _text("metadata_file"), _text("body"))
    op.create_table(
        "spooled_rows",
        Column("id", Integer, primary_key=True),
        Column("name", String(255), nullable=False),
        _text("body"),
        sqlite_autoincrement=True,
    )
    op.create_table("documents", _key("kind", 64), _key("key"), _text("body"))
    op.create_table(
        "iceberg_tables",
        *map(_key, ("catalog_name", "table_namespace", "table_name")),
        Column("metadata_location", String(1000)),
        Column("previous_metadata_location", String(1000)),
        Column("iceberg_type", String(5)),
    )
    op.create_table(
        "iceberg_namespace_properties",
        *map(_key, ("catalog_name", "namespace", "property_key")),
        Column("property_value", String(1000), nullable=False),
    )
