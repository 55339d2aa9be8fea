"""Moves the access log's spool into its table, which a busy server cannot leave to the next run."""

from contextlib import suppress

from onetruth.engines.duckdb.database import Database
from onetruth.lake.observations import store_spooled
from onetruth.server.served import Served

MOST_SPOOLED = 10_000


class _Busy(Exception):
    """A run holds the writer lock, and will do the same."""


def store_log(project: Served) -> None:
    def give_way(step: str) -> None:
        if step.startswith("Waiting"):
            raise _Busy

    lake = project.lake
    with suppress(_Busy), lake.writer(give_way), Database(lake.work / "spool") as database:
        store_spooled(lake, database)
