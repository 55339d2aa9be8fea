"""What is amiss in the state database itself. Nothing here changes it."""

from onetruth.state.database import State
from onetruth.state.pointers import catalog_name, environments, published

# Trino's own catalog and namespace show nothing that is published.
_SHOWN = (
    "select table_namespace || '.' || table_name, metadata_location from iceberg_tables "
    "where catalog_name = ? and table_namespace in ('bronze', 'silver', 'gold', 'governance')"
)


def corruption(state: State) -> str | None:
    """PostgreSQL looks after its own pages and keys."""
    with state.reading() as connection:
        if connection.dialect != "sqlite":
            return None
        if (said := connection.value("pragma integrity_check(1)")) != "ok":
            return " ".join(str(said).split())
        table = connection.value("pragma foreign_key_check")
        return f"rows of {table} name a record that is gone" if table else None


def stray_pointers(state: State) -> list[str]:
    """The tables for which the Iceberg SQL catalog shows something other than what is published."""
    stray: set[str] = set()
    with state.reading() as connection:
        for environment in environments(connection):
            catalog = catalog_name(environment)
            differing = published(connection, environment).items() ^ set(connection.rows(_SHOWN, catalog))
            stray.update(f"{catalog}.{name}" for name, _ in differing)
    return sorted(stray)
