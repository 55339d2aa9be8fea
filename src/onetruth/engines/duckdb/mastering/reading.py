"""Reads the tables of a master: for matching, on dbt's connection, and for a steward, through a session."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from onetruth.config.masters import Master
from onetruth.engines.duckdb.quoting import identifier, literal

if TYPE_CHECKING:
    import pyarrow


def as_text(relation: Any, columns: Iterable[str]) -> "pyarrow.Table":
    return relation.project(_texts(columns)).to_arrow_table()


def table_if_there(connection: Any, schema: str, name: str) -> "pyarrow.Table | None":
    found = (
        "from information_schema.tables where (table_catalog, table_schema, table_name) = (current_database(), ?, ?)"
    )
    if not connection.execute(found, [schema, name]).fetchall():
        return None
    return connection.sql(f"from {identifier(schema, name)}").to_arrow_table()


def questions(master: Master, pairs: Iterable[str] | None = None) -> str:
    """With both records' keys, the most doubtful first."""
    return (
        "select asked.pair, asked.score, asked.merged, evidence, record, asked.record "
        f"from (select record, unnest(questions) as asked, unnest(evidence) as evidence "
        f"from {_table(master, 'matches')}) "
        f"where {'true' if pairs is None else _among('asked.pair', map(literal, pairs))} "
        f"order by abs(asked.score - {master.merge_above!r}), asked.pair"
    )


def members(
    master: Master, keys: Iterable[int] = (), golden_ids: Iterable[str] = (), names: Iterable[tuple[str, str]] = ()
) -> str:
    """Records with their keys and values. Each of `names` is a source and an ID in it."""
    wanted = [
        _among("matches.record", map(str, keys)),
        _among("matches.golden_id", map(literal, golden_ids)),
        _among("matches.source || ':' || matches.source_id", (literal(":".join(name)) for name in names)),
    ]
    return (
        "select matches.record, matches.source, matches.source_id, matches.golden_id, matches.score, "
        f"matches.matched_by, {_texts(master.attributes, 'records')} from {_table(master, 'matches')} as matches "
        f"join {_table(master, 'records')} as records using (source, source_id) "
        f"where {' or '.join(wanted)} order by matches.source, matches.source_id"
    )


def redirects(master: Master, golden_id: str) -> str:
    """Those from the ID, and those to it."""
    return (
        f"select old_id, golden_id from {_table(master, 'redirects')} "
        f"where {literal(golden_id)} in (old_id, golden_id) order by old_id"
    )


def golden_record(master: Master, golden_id: str) -> str:
    columns = (f"{name}{suffix}" for name in master.attributes for suffix in ("", "_source", "_source_id"))
    return f"select {_texts(columns)} from {_table(master)} where golden_id = {literal(golden_id)}"


def summary(master: Master) -> str:
    return f"select summary from {_table(master, 'matches')} where summary is not null"


def _table(master: Master, part: str = "") -> str:
    return identifier("silver", master.model(part))


def _texts(columns: Iterable[str], *table: str) -> str:
    return ", ".join(f"cast({identifier(*table, name)} as varchar) as {identifier(name)}" for name in columns)


def _among(expression: str, values: Iterable[str]) -> str:
    listed = ", ".join(values)
    return f"{expression} in ({listed})" if listed else "false"
