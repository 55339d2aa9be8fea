"""The query that samples a table's columns as text."""

import re
from collections.abc import Sequence

from onetruth.engines.duckdb.quoting import identifier


def sample_query(asset: str, columns: Sequence[tuple[str, str | None]], size: int) -> str:
    """One row, with a list of values for each column, which is given by name and type.

    Rows are ranked by their hash, so the same table gives the same sample. Each column takes the first that it has a
    value in, so a column that is mostly empty is sampled as well as any.
    """
    lists = []
    for name, kind in columns:
        column = identifier("sampled", name)
        value = f"to_json({column})" if re.search(r"\]$|^(struct|map|union)\b", kind or "", re.I) else column
        text = f"CAST({value} AS VARCHAR)"
        lists.append(f"min_by({text}, \"onetruth rank\", {size}) FILTER (WHERE {column} IS NOT NULL AND {text} <> '')")
    table = identifier(*asset.split(".", 1))
    return f'SELECT {", ".join(lists)} FROM (SELECT *, hash(*COLUMNS(*)) AS "onetruth rank" FROM {table}) AS sampled'
