"""Learns from the SQL that ran what a node read besides its `ref` and `source` calls."""

import re
from dataclasses import dataclass

from onetruth.build.units import Unit, Units, folded
from onetruth.dbt.graph import Outcome, Relation
from onetruth.dbt.profile import DATABASE, Setup
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.syntax import Name, Syntax, analyse, skim
from onetruth.state.records import Reads

_PYTHON_TEXT = re.compile(
    r"""["']([^"'\n]+\.(?:csv|tsv|parquet|jsonl?|xlsx?|txt|pkl|joblib|onnx|db|duckdb)(?:\.gz)?)["']"""
)
_PYTHON_NETWORK = re.compile(r"\b(import|from)\s+(requests|urllib|httpx|boto3|socket|http)\b|\w://")
_READS = re.compile(r"(\s|/\*.*?\*/|--[^\n]*\n)*(select|with|from)\b", re.IGNORECASE | re.DOTALL)

_READERS_NAMES = ("bronze", "silver", "gold", "governance", "memory", "temp", "system", "onetruth_reader")


@dataclass(frozen=True)
class Observation:
    reads: Reads
    bindings: tuple[tuple[Relation, str], ...] | None
    """The asset behind each relation that its query names. None if the query needs more than assets to run."""


class Observer:
    def __init__(self, database: Database, units: Units, setup: Setup, hooks: list[Outcome]) -> None:
        self._database, self._units, self._setup = database, units, setup
        self._hooks = [skim(sql) for hook in hooks for sql in hook.statements]

    def observe(self, unit: Unit, outcome: Outcome) -> Observation:
        if unit.node.kind in ("seed", "unit_test"):
            return Observation(Reads(), None)
        if unit.node.language == "python":
            return Observation(self._python(unit), None)
        sql = outcome.sql or ""
        query = analyse(self._database, sql)
        # dbt's own statements for a snapshot stamp rows with the time, which changes no value that was read.
        others = [text.replace(sql, " ") if sql else text for text in dict.fromkeys(outcome.statements)]
        asked = [skim(text) for text in others if unit.node.kind != "snapshot" and _READS.match(text)]
        parts = [query, *map(skim, others)]

        found = {name: self._asset(name) for part in parts for name in part.tables}
        if any(found[name] is None for name in query.tables):
            parts += self._hooks  # it reads a table that only a hook can have made
        files = {file for part in parts for file in part.files} - {f for part in parts for f in part.writes}
        attached = self._setup.settings.dbt.attach
        files |= {path for alias, path in attached.items() if any(n[0] == alias.lower() for n in found if len(n) > 1)}
        reads = Reads(
            assets=tuple(sorted({asset for asset in found.values() if asset} - unit.inputs - {unit.name})),
            files=tuple(sorted(file for file in files if "://" not in file)),
            clock=any(part.reads_clock for part in (query, skim(unit.raw_code), *asked)),
            unknowable=any(part.computes_paths for part in parts) or any("://" in file for file in files),
        )
        return Observation(reads, self._bindings(query))

    def _python(self, unit: Unit) -> Reads:
        code = unit.node.raw_code
        queries = (skim(text) for _, text in re.findall(r'("""|"|\')(.+?)\1', code, re.DOTALL))
        assets = {self._asset(name) for query in queries for name in query.tables}
        return Reads(
            assets=tuple(sorted(set(filter(None, assets)) - unit.inputs - {unit.name})),
            files=tuple(sorted({file for file in _PYTHON_TEXT.findall(code) if "://" not in file})),
            clock=skim(code).reads_clock,
            unknowable=bool(_PYTHON_NETWORK.search(code)),
        )

    def _asset(self, name: Name) -> str | None:
        """Completes a name as DuckDB does."""
        spellings = {1: [(DATABASE, "main", *name)], 2: [(DATABASE, *name), (name[0], "main", name[-1])]}
        relations = (self._units.relations.get(folded(full)) for full in spellings.get(len(name), [name]))
        return next(filter(None, relations), None)

    def _bindings(self, query: Syntax) -> tuple[tuple[Relation, str], ...] | None:
        bound = [(folded(name), self._units.relations.get(folded(name), "")) for name in sorted(query.tables)]
        # A reader has schemas by these names, and DuckDB cannot tell a schema from a database.
        clear = all(asset and name[0] not in _READERS_NAMES for name, asset in bound)
        self_contained = query.exact and not (query.volatile or query.files or query.computes_paths)
        return tuple(bound) if clear and self_contained else None
