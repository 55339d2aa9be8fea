"""What an erasure needs of the state database, across every environment and kind of record."""

from collections.abc import Callable

from sqlalchemy import and_, select, update

from onetruth.state.database import State, rows
from onetruth.state.records import Table
from onetruth.state.schema import batches, documents, live_tables, releases, spooled_rows


def live_everywhere(state: State) -> dict[tuple[str, str], Table]:
    """By environment and name."""
    with state.reading() as connection:
        found = rows(connection, select(live_tables))
    return {(row.environment, row.name): Table.model_validate_json(row.body) for row in found}


def edit_records(state: State, edit: Callable[[str], str]) -> None:
    """Passes the JSON of every batch, release and document through `edit`."""
    with state.writing() as connection:
        for table in (batches, releases, documents):
            for row in rows(connection, select(table)):
                if (body := edit(row.body)) != row.body:
                    same = and_(*(column == getattr(row, column.name) for column in table.primary_key))
                    connection.execute(update(table).where(same).values(body=body))


def edit_spool(state: State, edit: Callable[[str, str], str]) -> None:
    """Passes every spooled row through `edit`, with the name of its table."""
    with state.writing() as connection:
        for row in rows(connection, select(spooled_rows)):
            if (body := edit(row.name, row.body)) != row.body:
                connection.execute(update(spooled_rows).where(spooled_rows.c.id == row.id).values(body=body))
