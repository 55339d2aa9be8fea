"""Turns a table's pgoutput messages into Bronze events, each of which is a whole row."""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any

import pyarrow as pa

from onetruth.config.sources import Source
from onetruth.engines.columns import Column
from onetruth.engines.duckdb.loading.events import with_earlier_values
from onetruth.errors import Refusal
from onetruth.ingest.bronze import OPERATION
from onetruth.ingest.databases import chunks, pgoutput
from onetruth.ingest.databases.history import History
from onetruth.ingest.databases.pgoutput import Cells, Relation, Transaction, Unchanged
from onetruth.ingest.databases.tables import Shape, lsn_text
from onetruth.ingest.intake import Intake
from onetruth.ingest.live.feed import Feed, Records
from onetruth.ingest.scratch import scratch_folder

_SYSTEM = (
    OPERATION,
    Column(name="_lsn", type="BIGINT"),
    Column(name="_xid", type="BIGINT"),
    Column(name="_committed_at", type="TIMESTAMP WITH TIME ZONE"),
)
_BEGIN, _COMMIT, _RELATION, _TRUNCATE, _INSERT, _UPDATE, _DELETE = b"BCRTIUD"
_UNCHANGED = Unchanged.VALUE


class Changes:
    """Memory holds one batch, however large a transaction is. The feed commits its batches together."""

    def __init__(self, intake: Intake, feed: Feed, source: Source, shape: Shape) -> None:
        self._intake, self._feed, self._source, self._shape = intake, feed, source, shape
        self.relations: set[Relation] = set()
        """Each form that the table was seen in."""
        self.end = self.messages = 0
        """Where the last commit ended, and how many messages there were."""
        self._relation = Relation((), (), ())
        self._key: Sequence[int] = ()
        self._key_of: Callable[[Cells], object] = tuple
        self._clear()

    def _clear(self) -> None:
        self._rows: list[tuple[bytes | Unchanged | None, ...]] = []
        self._operations: list[str] = []
        self._transactions: list[Transaction] = []
        self._size = 0
        self._last: dict[object, int] = {}
        """The latest row under each key."""
        self._lacking: dict[int, Cells] = {}
        """For each row that lacks a value, a row with the key that it had when this batch began."""

    def read(self, messages: Iterable[bytes], start: int, end: int) -> None:
        """Takes the transactions that commit from `start` on, and before `end`."""
        table, transaction = self._shape.oid.to_bytes(4), Transaction(0, 0, 0)
        is_due = False
        for message in messages:
            self.messages += 1
            kind = message[0]
            if kind in (_INSERT, _UPDATE, _DELETE):
                if is_due and message[1:5] == table:
                    self._change(message, transaction)
            elif kind == _BEGIN:
                transaction = pgoutput.begin(message)
                is_due = start <= transaction.lsn < end
            elif kind == _COMMIT and is_due:
                self.end = pgoutput.end_of_commit(message)
            elif kind == _RELATION and message[1:5] == table:
                self._take_form(pgoutput.relation(message))
            elif kind == _TRUNCATE and is_due and self._shape.oid in pgoutput.truncated(message):
                self._flush()
                self._append("truncate", [None] * len(self._relation.names), transaction)
                self._flush(resets=True)
        self._flush()

    def _take_form(self, relation: Relation) -> None:
        if relation == self._relation:
            return
        self._flush()
        self._relation = relation
        try:
            self._key = chunks.key_positions(self._source, relation.names)
        except Refusal:  # it has been renamed since, and a fresh copy follows
            self._key = relation.identity or range(len(relation.names))
        self._key_of = itemgetter(*self._key)

    def _change(self, message: bytes, transaction: Transaction) -> None:
        old, new = pgoutput.rows(message)
        operation = "insert" if message[0] == _INSERT else "update"
        if new is not None and _UNCHANGED in new:
            self._fill(new, old)
        if old is not None and (new is None or self._key_of(old) != self._key_of(new)):
            self._append("delete", [None if cell is _UNCHANGED else cell for cell in old], transaction)
            operation = "insert"
        if new is not None:
            self._last[self._key_of(new)] = len(self._rows)
            self._append(operation, new, transaction)
        self._size += len(message)
        if len(self._rows) >= chunks.MOST_ROWS or self._size >= chunks.MOST_BYTES:
            self._flush()

    def _fill(self, new: Cells, old: Cells | None) -> None:
        """Takes what an update has left out from its old row, or from this batch. Bronze is asked for the rest."""
        before = self._last.get(self._key_of(old or new))
        for position in (position for position, cell in enumerate(new) if cell is _UNCHANGED):
            if old is not None and isinstance(old[position], bytes):
                new[position] = old[position]
            elif before is not None:
                new[position] = cell = self._rows[before][position]
                self._size += len(cell) if isinstance(cell, bytes) else 0
        if _UNCHANGED in new:
            is_moved = old is not None and self._key_of(old) != self._key_of(new)
            self._lacking[len(self._rows) + is_moved] = (old or new) if before is None else self._lacking[before]

    def _append(self, operation: str, cells: Cells, transaction: Transaction) -> None:
        self._rows.append(tuple(cells))  # the garbage collector soon stops visiting a tuple, but never a list
        self._operations.append(operation)
        self._transactions.append(transaction)

    def _flush(self, resets: bool = False) -> None:
        if not self._rows:
            return
        relation, database = self._relation, self._intake.database()
        self.relations.add(relation)
        lsns, times, xids = zip(*self._transactions, strict=True)
        columns = {
            "_op": pa.array(self._operations),
            "_lsn": pa.array(lsns, pa.int64()),
            "_xid": pa.array(xids, pa.int64()),
            "_committed_at": pa.array(times, pa.timestamp("us", "UTC")),
        }
        wanted, lacks = self._lacks()
        table = chunks.as_table(self._rows, len(relation.names), **columns, **lacks)
        self._clear()
        label = f"{self._shape.name} {'truncated at' if resets else 'up to'} {lsn_text(lsns[-1])}"
        types = tuple(map(self._shape.type_name, relation.types))
        with database.viewing(table) as rows, scratch_folder(database) as folder:
            if wanted:
                history = History(self._intake, self._source, self._feed.staged, relation.names)
                earlier = history.latest(f"select * from ({rows}) where lacks", self._key, "k", wanted)
                rows = with_earlier_values(database, rows, earlier, self._key, wanted, folder / "filled")
            self._feed.add(Records(rows, label, relation.names, types, _SYSTEM, resets=resets))

    def _lacks(self) -> tuple[list[int], dict[str, Any]]:
        """The positions of the values that Bronze must give, and the columns that `with_earlier_values` reads."""
        lacking, numbers = self._lacking, range(len(self._rows))
        wanted = sorted({p for number in lacking for p, cell in enumerate(self._rows[number]) if cell is _UNCHANGED})
        if not wanted:
            return [], {}
        columns = {"lacks": pa.array([number in lacking for number in numbers])}
        columns |= {f"lacks{p}": pa.array([row[p] is _UNCHANGED for row in self._rows]) for p in wanted}
        for position in self._key:
            keys = (lacking[number][position] if number in lacking else None for number in numbers)
            columns[f"k{position}"] = pa.array([None if key is _UNCHANGED else key for key in keys], pa.string())
        for number in lacking:
            self._rows[number] = tuple(None if cell is _UNCHANGED else cell for cell in self._rows[number])
        return wanted, columns
