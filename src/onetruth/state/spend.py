"""A running total of the engine seconds of each workload that has a budget, by month."""

from onetruth.state.database import State
from onetruth.state.documents import read_body, write_body

_KIND = "spend"


def seconds_spent(state: State, workload: str, month: str) -> float | None:
    """None until the month's total has been started."""
    with state.reading() as connection:
        body = read_body(connection, _KIND, _key(workload, month))
    return None if body is None else float(body)


def start_total(state: State, workload: str, month: str, seconds: float) -> None:
    with state.writing() as connection:
        if read_body(connection, _KIND, _key(workload, month)) is None:
            write_body(connection, _KIND, _key(workload, month), repr(seconds))


def add_seconds(state: State, workload: str, month: str, seconds: float) -> None:
    """Writers take turns, so queries that end together lose nothing."""
    with state.writing() as connection:
        if (body := read_body(connection, _KIND, _key(workload, month))) is not None:
            write_body(connection, _KIND, _key(workload, month), repr(float(body) + seconds))


def _key(workload: str, month: str) -> str:
    return f"{month}/{workload.lower()}"
