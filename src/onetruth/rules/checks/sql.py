"""How SQL is written."""

import csv
from collections.abc import Callable, Iterator, Sequence

from onetruth.catalog.model import Asset
from onetruth.errors import ConfigError
from onetruth.rules.book import Rule
from onetruth.rules.code.model import Shape, Spot
from onetruth.rules.evidence import Evidence, Fault
from onetruth.rules.wording import listed

# Grammar that looks like a call, and that an engine's list of functions may therefore leave out.
_GRAMMAR = frozenset(
    {"array", "cast", "coalesce", "cube", "exists", "extract", "greatest", "grouping", "if", "least", "nullif"}
    | {"overlay", "position", "rollup", "row", "substring", "trim", "try", "try_cast", "unnest"}
)


def select_star(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for asset, shape in evidence.shapes():
        if shape.stars:
            names = _inputs(evidence, asset, shape.stars)
            message = f"{asset.name} has SELECT * in its output, which takes every column of {listed(names, 8)}."
            yield Fault(asset.name, message, names, shape.stars[0].line)


def table_alias(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for asset, shape in evidence.shapes():
        if shape.unaliased:
            names, line = _inputs(evidence, asset, shape.unaliased), shape.unaliased[0].line
            yield Fault(asset.name, f"{asset.name} joins {listed(names, 8)} without an alias.", names, line)


def qualified_columns(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    return _spotted(evidence, lambda shape: shape.unqualified, "has a join, and names no table for {}")


def unknown_function(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    engine = (rule.options["engine"] or evidence.catalog.dialect).lower()
    if rule.options["list"]:
        called = {spot.word for _, shape in evidence.shapes() for spot in shape.functions}
        lacking = frozenset(called) - _listed(evidence, rule.options["list"]) - _GRAMMAR
    elif engine == "duckdb":
        lacking = evidence.code.not_in_duckdb
    elif rule.options["engine"]:
        raise ConfigError(
            f'The rule "{rule.name}" can ask only DuckDB for its functions. For {engine}, give it a list.'
        )
    else:
        lacking = frozenset()
    lacking -= evidence.code.own_functions | set(map(str.lower, rule.options["allow"]))
    name = "DuckDB" if engine == "duckdb" else engine
    wording = f"calls {{}}, which {name} lacks"
    return _spotted(evidence, lambda shape: [spot for spot in shape.functions if spot.word in lacking], wording)


def _listed(evidence: Evidence, file: str) -> set[str]:
    """One name a line, or a CSV export with the names in its column `name` or else its first."""
    try:
        rows = list(filter(None, csv.reader((evidence.root / file).read_text(encoding="utf-8-sig").splitlines())))
    except (OSError, UnicodeError, csv.Error) as error:
        raise ConfigError(f"{file}: the list of functions cannot be read: {error}.") from None
    heads = [head.strip().lower() for head in rows[0]] if rows else []
    column = heads.index("name") if "name" in heads else 0
    return {row[column].strip().lower() for row in rows if len(row) > column}


def _spotted(evidence: Evidence, pick: Callable[[Shape], Sequence[Spot]], wording: str) -> Iterator[Fault]:
    for asset, shape in evidence.shapes():
        if spots := pick(shape):
            words = tuple(spot.word for spot in spots)
            yield Fault(asset.name, f"{asset.name} {wording.replace('{}', listed(words, 8))}.", words, spots[0].line)


def _inputs(evidence: Evidence, asset: Asset, tables: Sequence[Spot]) -> tuple[str, ...]:
    found = ((spot.word, evidence.parent_named(asset, (spot.word,))) for spot in tables)
    return tuple(parent.name if parent else word for word, parent in found)
