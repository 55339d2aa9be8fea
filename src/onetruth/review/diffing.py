"""The data diff of one asset."""

import math
import uuid
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from typing import Any

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.comparing import NOISE, Pair, Versions, are_floats, are_numbers
from onetruth.engines.duckdb.database import Database, QueryError
from onetruth.engines.duckdb.parquet import scan
from onetruth.engines.duckdb.relations import count_rows, select_all
from onetruth.engines.duckdb.storing import storable_columns
from onetruth.errors import UsageError
from onetruth.lake.mounting import mount, mounted_name
from onetruth.lake.store import Lake
from onetruth.lake.tables import rows_of, write_data_file
from onetruth.review.model import ColumnDiff, DataDiff
from onetruth.review.secrecy import Secrets
from onetruth.state.records import Asset

EXAMPLES = 3


class Differ:
    """Needs the writer lock."""

    def __init__(self, lake: Lake, sides: Sequence[Mapping[str, Asset]], secrets: Secrets, memory: str | None) -> None:
        self._lake, self._sides, self._secrets, self._memory = lake, sides, secrets, memory

    def diff(self, names: Sequence[str], key: Sequence[str]) -> DataDiff:
        """`names` are the asset's before and after, and empty where it is not there."""
        try:
            with self._database() as database:
                return DataDiff(asset=names[1] or names[0], **self._diff(database, names, key))
        except (QueryError, UsageError):
            # DuckDB's message may quote a value.
            return DataDiff(asset=names[1] or names[0], note="Its two versions cannot be compared.")

    def _diff(self, database: Database, names: Sequence[str], key: Sequence[str]) -> dict[str, Any]:
        before, after = (self._rows(side, name) for side, name in zip(self._sides, names, strict=True))
        sides = {"rows_before": before, "rows_after": after}
        counts: dict[str, Any] = {side: count_rows(database, query) for side, query in sides.items() if query}
        if not self._secrets.assets.isdisjoint(names):
            return counts | {"note": "Under a row policy, so only its rows are counted."}
        if not (before and after):
            return counts
        hidden = {column for asset, column in self._secrets.columns if asset in names}
        return counts | compared(Versions(database, before, after), key, hidden)

    def _rows(self, assets: Mapping[str, Asset], name: str) -> str | None:
        """A view's rows are written out, since both sides call the tables under it by the same names."""
        if (asset := assets.get(name)) is None:
            return None
        if asset.table:
            return rows_of(self._lake, asset.table)
        scratch, query = Lake(self._lake.work), select_all(mounted_name(name))
        with self._database() as database:
            mount(self._lake, database, assets, [name])
            columns = storable_columns(database, query)
            file, _ = write_data_file(scratch, database, name, query, columns)
        return scan(columns, [scratch.path(file)])

    def _database(self) -> Database:
        return Database(self._lake.work / f"diff-{uuid.uuid4().hex}", memory_limit=self._memory)


def compared(versions: Versions, key: Sequence[str], hidden: Collection[str]) -> dict[str, Any]:
    """The fields of a DataDiff. `hidden` are the columns, in lower case, of which only changes are counted."""
    old, new = (_by_name(versions.database.describe(query)) for query in (versions.before, versions.after))
    pairs = {name: (old[name], column) for name, column in new.items() if name in old}
    key = [name.strip('"`').lower() for name in key]
    keyed = [pairs[name] for name in key] if pairs.keys() >= set(key) else []
    others = {name: pair for name, pair in pairs.items() if pair not in keyed}
    shown = [pair for name, pair in others.items() if name not in hidden]
    moved = _totals(versions, shown)
    if not (keyed and versions.is_key(keyed)):
        why = "Its key is not unique" if keyed else "It has no key"
        rows = versions.by_whole_row(list(pairs.values())) if pairs else {}
        return {**rows, "columns": tuple(moved.values()), "note": f"{why}: a changed row counts as removed and added."}
    rows, each = versions.by_key(keyed, list(others.values()))
    # Which rows change in a masked column says something of its values, so those are not named either.
    kinds = [kind for kind, count in rows.items() if count and not any(name in hidden for name in key)]
    examples = {kind: keys for kind in kinds if (keys := versions.first_keys(keyed, shown, kind, EXAMPLES))}
    columns = tuple(
        moved.get(column.name, ColumnDiff(name=column.name)).model_copy(update={"changed": count})
        for (_, column), count in zip(others.values(), each, strict=True)
        if count or column.name in moved
    )
    return {**rows, "key": tuple(column.name for _, column in keyed), "examples": examples, "columns": columns}


def _by_name(columns: Sequence[Column]) -> dict[str, Column]:
    return {column.name.lower(): column for column in columns}


def _totals(versions: Versions, pairs: Sequence[Pair]) -> dict[str, ColumnDiff]:
    summed = [pair for pair in pairs if are_numbers(pair) and not _is_label(pair[1].name)]
    return {
        pair[1].name: ColumnDiff(name=pair[1].name, before=was or "NULL", after=now or "NULL")
        for pair, (was, now) in zip(summed, versions.totals(summed), strict=True)
        if _moved(was, now, are_floats(pair))
    }


def _is_label(name: str) -> bool:
    """A total of IDs or of system columns means nothing."""
    return name.startswith("_") or name.lower().rpartition("_")[2] in ("id", "key")


def _moved(was: str | None, now: str | None, floating: bool) -> bool:
    if was == now or was is None or now is None:
        return was != now
    return not math.isclose(float(was), float(now), rel_tol=NOISE) if floating else Decimal(was) != Decimal(now)
