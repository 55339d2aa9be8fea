"""Follows a table of any database by asking it again, and lands only the rows that differ from Bronze's.

Each pull goes back behind the cursor, so it finds the rows that share a value with the last one or committed late.
"""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

from onetruth.config.live import PulledTable
from onetruth.config.sources import Source
from onetruth.config.units import length_of
from onetruth.engines.duckdb.loading.events import differences, repeats_a_key
from onetruth.errors import suggest
from onetruth.ingest.bronze import OPERATION
from onetruth.ingest.databases.chunks import add_rows, key_positions
from onetruth.ingest.databases.history import History
from onetruth.ingest.databases.reading import Table, as_text, with_table
from onetruth.ingest.intake import Intake
from onetruth.ingest.live.feed import Feed, Records
from onetruth.ingest.live.reaching import Reach
from onetruth.ingest.scratch import scratch_folder
from onetruth.values import Value, digest

_LOOKBACK_IN_TIME, _LOOKBACK_IN_COUNT = "1h", 1000


class Position(Value):
    table: str
    """A hash of where the table is, its columns, its key and its cursor."""
    time: datetime | None = None
    count: Decimal | None = None
    """The highest cursor so far is one of these two."""
    copy_because: str | None = None


class Puller:
    def __init__(self, source: Source, settings: PulledTable) -> None:
        self._source, self._settings, self._reach = source, settings, Reach.of(source)
        self._at = Position(table="")

    def connect(self) -> None:
        """Each pull has a connection of its own."""

    def poll(self, intake: Intake, feed: Feed) -> None:
        with_table(self._reach, self._settings, intake.lake.project, lambda table: self._pull(intake, feed, table))

    def close(self) -> None:
        pass

    def _pull(self, intake: Intake, feed: Feed, table: Table) -> None:
        feed.discard()
        source, cursor, types = self._source, self._settings.cursor, table.type_names
        if cursor and cursor not in types:
            raise self._reach.error(f'has no column "{cursor}" to be its cursor.{suggest(cursor, types)}')
        key, names = key_positions(source, list(types)), list(types)
        start = Position(table=digest(table.place, list(types.items()), key, cursor))
        before = Position.model_validate(feed.checkpoint) if feed.checkpoint else None
        reason = before and (before.copy_because or (before.table != start.table and "its table or columns changed"))
        is_copy = not before or bool(reason)
        self._at = before if before and not reason else start

        label = f"{self._settings.table} {'copied' if is_copy else 'pulled'}"
        add_rows(feed, self._rows(table), label, types, resets=is_copy)
        database, history = intake.database(), History(intake, source, feed.staged if is_copy else (), names)
        pulled = history.cells(feed.staged)
        if repeats_a_key(database, pulled, key):
            raise self._reach.error(f"has rows that share a key ({', '.join(source.key)}). Choose one that is unique.")
        if not is_copy:
            earlier = history.latest(pulled if cursor else None, key, "c", range(len(names)))
            with scratch_folder(database) as folder:
                events, count = differences(database, pulled, earlier, key, len(names), not cursor, folder / "events")
                feed.discard()
                if count:
                    feed.add(Records(events, label, tuple(types), tuple(types.values()), (OPERATION,)))
        feed.commit(self._at.model_dump(mode="json"))
        if reason:
            intake.warnings.append(f"{source.name} was copied afresh: {reason}.")

    def _rows(self, table: Table) -> Iterator[list[str | None]]:
        """Moves the position as it goes."""
        cursor, now = self._settings.cursor, table.now()
        place = list(table.types).index(cursor) if cursor else None
        times, counts = [self._at.time] if self._at.time else [], [self._at.count] if self._at.count is not None else []
        for row in table.rows(cursor, self._since(table)):
            if place is not None and row[place] is not None:
                mark = self._mark(row[place])
                if isinstance(mark, datetime):
                    times = [max([*times, mark], key=_wall_clock)]
                else:
                    counts = [max([*counts, mark])]
            yield list(map(as_text, row))
        if times and counts:
            raise self._reach.error(f'has both times and numbers in its cursor "{cursor}". Choose another.')
        if times:
            # One row that is dated in the future must not hide every change until then.
            clocks = [datetime.now(UTC), *([now] if isinstance(now, datetime) else [])]
            times += clocks if times[0].tzinfo else [clock.replace(tzinfo=None) for clock in clocks]
        highest = {"time": min(times, key=_wall_clock, default=None), "count": max(counts, default=None)}
        self._at = self._at.model_copy(update=highest)
        self._since(table)  # a lookback of the wrong kind is refused at once

    def _mark(self, value: object) -> datetime | Decimal:
        if isinstance(value, int | float | Decimal) and Decimal(value).is_finite():
            return Decimal(value)
        if isinstance(value, date):
            return value if isinstance(value, datetime) else datetime.combine(value, time())
        try:  # text is compared as it is written, whatever its offset
            return datetime.fromisoformat(value if isinstance(value, str) else "").replace(tzinfo=None)
        except ValueError:
            cause = (
                f'has a value in its cursor "{self._settings.cursor}" that is no time and no number. Choose another.'
            )
            raise self._reach.error(cause) from None

    def _since(self, table: Table) -> object:
        lookback, at = self._settings.lookback, self._at
        if at.count is not None:
            if isinstance(lookback, str) and not lookback.isdigit():
                raise self._reach.error("has a cursor that counts, so its lookback must be a number.")
            return int(at.count // 1) - (_LOOKBACK_IN_COUNT if lookback is None else int(lookback))
        if at.time is None:
            return None
        if isinstance(lookback, int) and lookback:
            raise self._reach.error("has a cursor that is a time, so its lookback must be a length of time, like 1h.")
        behind = timedelta() if lookback == 0 else length_of(str(lookback or _LOOKBACK_IN_TIME))
        since = at.time - min(behind, at.time.replace(tzinfo=None) - datetime.min)
        kind = table.type_names[str(self._settings.cursor)]
        if table.connection.dialect.name == "sqlite" or "char" in kind or "text" in kind:
            # The shortest spelling sorts before every other of the same moment.
            return since.isoformat(" ", "minutes").removesuffix(" 00:00")
        return since


def _wall_clock(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
