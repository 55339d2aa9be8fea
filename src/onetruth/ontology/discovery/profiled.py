"""Findings from the lake's values: columns that never repeat, and columns whose values are among theirs."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from onetruth.catalog.model import Asset
from onetruth.engines.duckdb.inclusion import inclusion_query, profile_query
from onetruth.ontology.discovery.findings import (
    FoundTable,
    Reference,
    looks_like_key,
    singular,
    without_key_ending,
    word,
)

LEAST_SHARE = 0.9
"""Of a column's distinct values that a key must have."""
LEAST_VALUES = 5
"""Where names say nothing, fewer could agree by chance."""

_INTEGER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL\(\d+,0\)")
_AT_ONCE = 50

OneRow = Callable[[str], list[Any]]


@dataclass(frozen=True)
class _Column:
    table: FoundTable
    name: str
    is_number: bool
    filled: int
    distinct: int
    shortest: int
    longest: int
    is_key: bool


def profiled(assets: Sequence[Asset], ask: OneRow, progress: Callable[[str], None]) -> list[FoundTable]:
    tables: list[tuple[FoundTable, list[_Column]]] = []
    for number, asset in enumerate(assets, 1):
        progress(f"Profiling {number} of {len(assets)}: {asset.name}")
        tables.append(_profile(asset, ask))
    keys = [
        c
        for table, columns in tables
        for c in columns
        if c.is_key and ((c.name,) == table.key or looks_like_key(c.name))
    ]
    for number, (table, columns) in enumerate(tables, 1):
        progress(f"Comparing {number} of {len(tables)}: {table.id}")
        table.references += _references(table, [(c, key) for c in columns for key in keys if _may_refer(c, key)], ask)
    # Two keys with the same values each include the other, and that is one relationship.
    seen: set[frozenset[tuple[str, tuple[str, ...]]]] = set()
    for table, _ in tables:
        for each in list(table.references):
            if (ends := frozenset({(table.id, each.columns), (each.table, each.key)})) in seen:
                table.references.remove(each)
            seen.add(ends)
    return [table for table, _ in tables]


def _profile(asset: Asset, ask: OneRow) -> tuple[FoundTable, list[_Column]]:
    own = [column for column in asset.columns if not column.name.startswith("_")]
    kinds = {
        c.name: bool(_INTEGER.fullmatch(c.type or ""))
        for c in own
        if _INTEGER.fullmatch(c.type or "") or c.type in ("VARCHAR", "UUID")
    }
    pairs = list(combinations([name for name in kinds if looks_like_key(name)][:4], 2))
    rows, *figures = ask(profile_query(asset.name, list(kinds), pairs))
    system, _, name = asset.name.partition(".")[2].rpartition("__")
    table = FoundTable(asset.name, name, system or None, asset.name, tuple(c.name for c in own), asset.key, "declared")
    columns = [
        _Column(table, column, kinds[column], filled, distinct, shortest or 0, longest or 0, 0 < rows == distinct)
        for column, (filled, distinct, shortest, longest) in zip(kinds, figures, strict=False)
    ]
    single = sorted((c for c in columns if c.is_key), key=lambda c: (not _is_own_key(c), not looks_like_key(c.name)))
    paired = [pair for pair, distinct in zip(pairs, figures[len(kinds) :], strict=True) if 0 < rows == distinct]
    likely = (
        [(c.name,) for c in single if looks_like_key(c.name)],
        paired,
        [(c.name,) for c in single if not c.is_number],
    )
    if not table.key:
        table.key = next((found[0] for found in likely if found), ())
        table.evidence = f"filled and different in all {rows:,} rows"
    return table, columns


def _is_own_key(column: _Column) -> bool:
    return without_key_ending(column.name) in ("", singular(column.table.name))


def _likeness(column: _Column, key: _Column) -> int:
    """2 if the column is named for the key's table, 1 if only for the key or as a parent, and else 0."""
    name, stem = f"_{word(column.name)}", f"_{without_key_ending(column.name)}"
    if stem.endswith(f"_{singular(key.table.name)}"):
        return 2
    is_parent = column.table is key.table and re.search("_(parent|manager|reports_to|supervisor|previous)(_|$)", name)
    return int(bool(is_parent) or (bool(without_key_ending(key.name)) and name.endswith(f"_{word(key.name)}")))


def _may_refer(column: _Column, key: _Column) -> bool:
    if column is key or not 0 < column.distinct * LEAST_SHARE <= key.distinct:
        return False
    likeness = _likeness(column, key)
    if column.is_key and _is_own_key(column) and not (likeness and _is_own_key(key)):
        return False
    # Any small number is among any table's IDs, so numbers need a name to go by.
    by_values = not (column.is_number or key.is_number) and column.distinct >= LEAST_VALUES and key.longest > 1
    return bool(likeness or by_values) and column.shortest <= key.longest and key.shortest <= column.longest


def _references(table: FoundTable, candidates: Sequence[tuple[_Column, _Column]], ask: OneRow) -> Iterator[Reference]:
    counts: list[int] = []
    for start in range(0, len(candidates), _AT_ONCE):
        asked = [(column.name, key.table.id, key.name) for column, key in candidates[start : start + _AT_ONCE]]
        counts += ask(inclusion_query(table.id, asked))
    fitting = [(c, key, n) for (c, key), n in zip(candidates, counts, strict=True) if n >= c.distinct * LEAST_SHARE]
    fitting.sort(key=lambda found: (-_likeness(*found[:2]), found[1].table.system != table.system, -found[2]))
    for name in table.columns:
        if best := next((found for found in fitting if found[0].name == name), None):
            column, key, count = best
            said = f"{count:,} of its {column.distinct:,} values are in {key.table.id}.{key.name}"
            said += ", and the names agree" if _likeness(column, key) else ", though the names do not agree"
            is_unique = column.is_key and (name,) == table.key
            yield Reference((name,), key.table.id, (key.name,), is_unique, said)
