"""The table that one run of matching leaves for the next: a row for each record that there is, or ever was.

Of a record it holds the source's ID, keyed hashes and numbers, and no value. One more row holds the model.
"""

import hashlib
import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from onetruth.mastering.identities import History
from onetruth.mastering.matching.arrays import Flags, Ints, packed, unpacked
from onetruth.mastering.matching.comparing import Comparisons
from onetruth.mastering.matching.engine import Scored
from onetruth.mastering.matching.scoring import Model
from onetruth.values import Value

_LINK = pa.struct(
    [
        ("record", pa.int64()),
        ("log_odds", pa.float64()),
        ("levels", pa.list_(pa.int32())),
        ("likeness", pa.float32()),
        ("other_numbers", pa.bool_()),
        ("other_words", pa.bool_()),
        ("lead", pa.float32()),
    ]
)
_MEASURES = ("likeness", "other_numbers", "other_words", "lead")
_QUESTION = pa.struct(
    [
        ("pair", pa.string()),
        ("record", pa.int64()),
        ("score", pa.float64()),
        ("merged", pa.bool_()),
    ]
)
SCHEMA = pa.schema(
    [
        ("record", pa.int64()),
        ("source", pa.string()),
        ("source_id", pa.string()),
        ("golden_id", pa.string()),
        ("former_ids", pa.list_(pa.string())),
        ("score", pa.float64()),
        ("matched_by", pa.string()),
        ("missing", pa.list_(pa.string())),
        ("suspect", pa.list_(pa.string())),
        ("changed_in", pa.int64()),
        ("content", pa.int64()),
        ("fingerprint", pa.int64()),
        ("links", pa.list_(_LINK)),
        ("questions", pa.list_(_QUESTION)),
        ("evidence", pa.list_(pa.string())),
        ("summary", pa.string()),
    ]
)


class Summary(Value):
    run: int
    """How many times it has been built."""
    recipe: str
    """The settings and answers that the model was learnt under."""
    learnt_from: tuple[int, ...]
    """How many records each source had then."""
    pairs_scored: int
    """In this run."""
    model: str
    """As JSON, which is read only under the recipe that wrote it."""


@dataclass(frozen=True)
class Recalled:
    """What is remembered of today's records. Each array has a row for each."""

    keys: Ints
    histories: list[History]
    returning: Flags
    rows: Ints
    """Its row in the earlier table, or -1."""


class Memory:
    def __init__(self, table: pa.Table | None, secret: str) -> None:
        table = SCHEMA.empty_table() if table is None else table
        held = table["summary"].drop_null().to_pylist()
        self.summary = Summary.model_validate_json(held[0]) if held else None
        self._table = table.filter(table["golden_id"].is_valid()).combine_chunks()
        self._secret = bytes.fromhex(secret)
        self._keys = self._table["record"].to_numpy()

    def recall(self, records: pa.Table, contents: Ints) -> Recalled:
        sources, ids = self._as_named_before(records, contents), records["source_id"]
        known = _joined(self._table["source"], self._table["source_id"])
        rows = pc.index_in(_joined(sources, ids), known).fill_null(-1).to_numpy().astype(np.int64)
        keys = self.numbers("record", rows)
        strangers = np.flatnonzero(rows < 0)
        names = _joined(records["source"], ids).take(strangers).to_pylist()
        hashes = b"".join(hashlib.blake2b(name.encode(), digest_size=8, key=self._secret).digest() for name in names)
        keys[strangers] = np.frombuffer(hashes, "<i8")
        rows[strangers] = pd.Index(self._keys).get_indexer(keys[strangers])
        returning = np.zeros(len(rows), bool)
        returning[strangers] = rows[strangers] >= 0
        return Recalled(keys, self.histories(rows), returning, rows)

    def numbers(self, column: str, rows: Ints) -> Ints:
        """0 for the row -1."""
        found: Ints = np.append(self._table[column].fill_null(0).to_numpy(), 0)[rows]
        return found

    def histories(self, rows: Ints) -> list[History]:
        taken = self._table.select(["former_ids", "golden_id"]).take(pa.array(rows, mask=rows < 0))
        pairs = zip(taken["former_ids"].to_pylist(), taken["golden_id"].to_pylist(), strict=True)
        return [(*(former or ()), golden) if golden else () for former, golden in pairs]

    def absent(self, recalled: Recalled) -> Ints:
        """The rows of the records that are in no source today."""
        return np.flatnonzero(np.bincount(recalled.rows + 1, minlength=len(self._keys) + 1)[1:] == 0)

    def scored(self, summary: Summary, recalled: Recalled, fresh: Flags) -> Scored:
        """The kept pairs of which both records are here and unchanged."""
        model = Model.model_validate(json.loads(summary.model))
        today = np.full(len(self._keys) + 1, -1)
        today[recalled.rows[~fresh]] = np.flatnonzero(~fresh)
        links = self._table["links"].combine_chunks()
        flat = links.flatten()
        one = today[links.value_parent_indices().to_numpy()]
        other = today[pd.Index(self._keys).get_indexer(flat.field("record").to_numpy())]
        levels = flat.field("levels").flatten().to_numpy().astype(np.int8).reshape(len(flat), len(model.weights))
        rest = (flat.field(name).to_numpy(zero_copy_only=False) for name in _MEASURES)
        holds = (one >= 0) & (other >= 0)
        compared = Comparisons(packed(one, other), levels, *rest)
        return Scored(model, compared[holds], flat.field("log_odds").to_numpy()[holds])

    def _as_named_before(self, records: pa.Table, contents: Ints) -> pa.ChunkedArray:
        """A source that has gone was renamed, if most of its records are in one that is new."""
        sources, old = records["source"], self._table
        before, now = set(old["source"].drop_null().unique().to_pylist()), set(sources.unique().to_pylist())
        for new in sorted(now - before):
            is_new = pc.equal(records["source"], new)
            for gone in sorted(before - now):
                theirs = old.filter(pc.equal(old["source"], gone))
                rows = pc.index_in(theirs["source_id"], records["source_id"].filter(is_new).combine_chunks())
                today = np.append(contents[is_new.to_numpy()], 0)[rows.fill_null(-1).to_numpy()]
                if 2 * np.count_nonzero(today == theirs["content"].fill_null(1).to_numpy()) > len(theirs):
                    sources = pc.if_else(is_new, gone, sources)
                    before.remove(gone)
                    break
        return sources


def links_of(kept: Scored, keys: Ints) -> pa.Array:
    compared = kept.compared
    left, right = unpacked(compared.pairs)
    width = compared.levels.shape[1]
    levels = pa.ListArray.from_arrays(np.arange(len(left) + 1, dtype=np.int32) * width, compared.levels.ravel())
    columns = (keys[right], kept.log_odds, levels, *(getattr(compared, name) for name in _MEASURES))
    return by_record(left, len(keys), _structs(_LINK, columns))


def questions_of(left: Ints, count: int, *columns: object) -> pa.Array:
    return by_record(left, count, _structs(_QUESTION, columns))


def by_record(rows: Ints, count: int, items: pa.Array) -> pa.Array:
    """A list for each of `count` records, of the items whose row it is."""
    starts = np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=count))]).astype(np.int32)
    return pa.ListArray.from_arrays(starts, items.take(np.argsort(rows, kind="stable")))


def rows_with(count: int, **columns: object) -> pa.Table:
    """Rows of the table. The columns that are not given are NULL."""
    arrays = [_array(columns[f.name], f.type) if f.name in columns else pa.nulls(count, f.type) for f in SCHEMA]
    return pa.Table.from_arrays(arrays, schema=SCHEMA)


def _structs(kind: pa.StructType, columns: tuple[object, ...]) -> pa.Array:
    arrays = [_array(column, field.type) for column, field in zip(columns, kind, strict=True)]
    return pa.StructArray.from_arrays(arrays, fields=list(kind))


def _array(values: object, kind: pa.DataType) -> pa.Array:
    if isinstance(values, list):
        return pa.array(values, kind)
    return (values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values)).cast(kind)


def _joined(sources: pa.ChunkedArray, ids: pa.ChunkedArray) -> pa.Array:
    return pc.binary_join_element_wise(sources.cast(pa.string()), ids.cast(pa.string()), ":").combine_chunks()
