"""A running total of the engine seconds of each workload that has a budget, by month."""

from sqlalchemy import Float, Text, cast, insert, select, update

from onetruth.state.database import State
from onetruth.state.schema import documents


def seconds_spent(state: State, workload: str, month: str) -> float | None:
    """None until the month's total has been started."""
    with state.reading() as connection:
        body = connection.scalar(select(documents.c.body).filter_by(**_keys(workload, month)))
    return None if body is None else float(body)


def start_total(state: State, workload: str, month: str, seconds: float) -> None:
    keys = _keys(workload, month)
    with state.writing() as connection:
        if connection.scalar(select(documents.c.body).filter_by(**keys)) is None:
            connection.execute(insert(documents).values(body=repr(seconds), **keys))


def add_seconds(state: State, workload: str, month: str, seconds: float) -> None:
    """In one statement, so that queries that end together lose nothing."""
    total = cast(cast(documents.c.body, Float) + seconds, Text)
    with state.writing() as connection:
        connection.execute(update(documents).filter_by(**_keys(workload, month)).values(body=total))


def _keys(workload: str, month: str) -> dict[str, str]:
    return {"kind": "spend", "key": f"{month}/{workload.lower()}"}
