"""Counts over a whole batch that decide how its columns are typed."""

import re
from collections.abc import Sequence
from dataclasses import replace

from onetruth.config.sources import NUMBERS
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.loading import casts, moments, numbers
from onetruth.engines.duckdb.loading.cells import cells
from onetruth.engines.duckdb.loading.records import pointer
from onetruth.engines.duckdb.loading.rules import Rule


def surveyed(database: Database, bronze: str, rules: Sequence[Rule]) -> list[Rule]:
    """The rules, each marked careful if some value is not in its type's plain form."""
    odd = [f"bool_or(t{n} is not null and not {casts.is_plain(rule, f't{n}')})" for n, rule in enumerate(rules)]
    found = database.run(f"select {', '.join(odd)} from ({cells(bronze, rules)})")[0]
    return [replace(rule, careful=bool(careful)) for rule, careful in zip(rules, found, strict=True)]


def has_sound_row(database: Database, bronze: str) -> bool:
    return bool(database.run(f"select 1 from ({bronze}) where _fault is null limit 1"))


def count_votes(database: Database, bronze: str, rules: Sequence[Rule]) -> list[tuple[int, ...]]:
    """For each rule, the counts that `numbers.votes` or `moments.votes` describes, then the first line in doubt."""
    values, counts = [], []
    for number, rule in enumerate(rules):
        value, conditions = (numbers if rule.kind.name in NUMBERS else moments).votes(rule, f"t{number}")
        values.append(f"{value} as v{number}")
        tests = [re.sub(r"\bv\b", f"v{number}", condition) for condition in conditions]
        tallies = [f"count(case when {test} then 1 end)" for test in tests]
        counts.append(f"[{', '.join(tallies)}, coalesce(min(case when {tests[2]} then _line end), 0)]")
    spelt = f"select _line, {', '.join(values)} from ({cells(bronze, rules)})"
    return [tuple(found) for found in database.run(f"select {', '.join(counts)} from ({spelt})")[0]]


def has_path(database: Database, bronze: str, path: Sequence[str]) -> bool:
    """Whether any JSON record has a value, or a null, at `path`."""
    found = f"case when _fault is null then json_exists(_payload, {pointer(path)}) end"
    return bool(database.run(f"select 1 from ({bronze}) where {found} limit 1"))


def count_rejections(database: Database, bronze: str, rules: Sequence[Rule]) -> tuple[int, ...]:
    """For each rule, the rows that it would reject."""
    counts = ", ".join(f"count(f{number})" for number in range(len(rules)))
    return database.run(f"select {counts} from ({casts.typed(cells(bronze, rules), rules)})")[0]
