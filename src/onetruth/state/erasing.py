"""What an erasure needs of the state database, across every environment and kind of record."""

from collections.abc import Callable, Iterator

from onetruth.state.database import State
from onetruth.state.schema import batches, documents, metadata, releases, spooled_rows


def texts(state: State) -> Iterator[str]:
    """Every row of every table."""
    for table in metadata.sorted_tables:
        with state.reading() as connection:
            found = connection.rows(f"select * from {table.name}")
        yield from ("\n".join(map(str, row)) for row in found)


def edit_records(state: State, edit: Callable[[str], str]) -> None:
    """Passes the JSON of every batch, release, document and spooled row through `edit`."""
    with state.writing() as connection:
        for table in (batches, releases, documents, spooled_rows):
            keys = [column.name for column in table.primary_key]
            same = " and ".join(f"{key} = ?" for key in keys)
            for body, *key in connection.rows(f"select body, {', '.join(keys)} from {table.name}"):
                if (edited := edit(body)) != body:
                    connection.run(f"update {table.name} set body = ? where {same}", edited, *key)
