"""The queries that look for keys, and for columns whose values are among a key's."""

from collections.abc import Sequence

from onetruth.engines.duckdb.quoting import asset_table, identifier


def profile_query(asset: str, columns: Sequence[str], pairs: Sequence[tuple[str, str]]) -> str:
    """One row: the count of rows, a list of figures for each column, and the count of distinct values of each pair."""
    figures = [
        f"[count({text}), count(distinct {text}), min(length({text})), max(length({text}))]"
        for text in (f"cast({identifier(name)} as varchar)" for name in columns)
    ]
    for one, other in ((identifier(one), identifier(other)) for one, other in pairs):
        figures.append(f"count(distinct ({one}, {other})) filter (where {one} is not null and {other} is not null)")
    return f"select {', '.join(['count(*)', *figures])} from {asset_table(asset)}"


def inclusion_query(asset: str, candidates: Sequence[tuple[str, str, str]]) -> str:
    """One row, with the count of a column's distinct values that a key has, for each column, other asset and key."""
    counts = (
        f"(select count(*) from (select cast({identifier(column)} as varchar) from {asset_table(asset)} "
        f"where {identifier(column)} is not null "
        f"intersect select cast({identifier(key)} as varchar) from {asset_table(other)}))"
        for column, other, key in candidates
    )
    return f"select {', '.join(counts)}"
