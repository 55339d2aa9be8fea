"""The SQL that reads an asset's rows as text for the search index, and tells which of them a reader may see."""

from collections.abc import Iterator, Sequence
from typing import Any

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database, translated
from onetruth.engines.duckdb.quoting import identifier, identifiers, literal


def record_of(columns: Sequence[Column], by: str | None) -> str:
    """What ties a chunk to its rows: the column `by`, or else a hash of the whole row."""
    return identifier(by) if by else f"sha256(cast(row({identifiers(c.name for c in columns)}) as varchar))"


def texts_of(
    database: Database, relation: Sequence[str], record: str | None, names: Sequence[str], order: Sequence[str]
) -> Iterator[tuple[Any, ...]]:
    """Each row's record, then its cells as text."""
    cells = ", ".join(f"cast({identifier(name)} as varchar)" for name in names)
    places = "".join(f"held.{identifier(name)}, " for name in order)
    query = f"select {record or 'null'}, {cells} from {identifier(*relation)} as held order by {places}1"
    with translated():
        cursor = database.connection.cursor().execute(query)
        while some := cursor.fetchmany(10_000):
            yield from some


def records_passing(database: Database, relation: Sequence[str], record: str, filters: Sequence[str]) -> set[str]:
    """Those of which every row passes."""
    passes = f"bool_and(coalesce({' and '.join(filters)}, false))"
    return {
        found for (found,) in database.run(f"select {record} from {identifier(*relation)} group by 1 having {passes}")
    }


def named_by_first_word(asset: str, key: str, label: str, words: Sequence[str]) -> str:
    """A query for the rows whose label begins with one of `words`, which are in lower case and have no accents."""
    first = f"regexp_extract(lower(strip_accents(cast({identifier(label)} as varchar))), '[\\pL\\pN]+')"
    among = f"contains({literal(' ' + ' '.join(words) + ' ')}, ' ' || {first} || ' ')"
    listed = f"cast({identifier(key)} as varchar), cast({identifier(label)} as varchar)"
    return f"select {listed} from {identifier(*asset.split('.', 1))} where {among}"
