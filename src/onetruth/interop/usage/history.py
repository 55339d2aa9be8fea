"""Counts who read each asset, and finds the readers that nobody declared. No SQL is kept or shown."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import lru_cache
from pathlib import Path

from sqlglot import exp

from onetruth.catalog.model import Catalog, ColumnId
from onetruth.config.editing import Edit
from onetruth.config.governance import load_governance
from onetruth.config.settings import load_settings
from onetruth.config.units import length_of
from onetruth.errors import UsageError, suggest
from onetruth.interop.proposing.files import plain
from onetruth.interop.proposing.proposal import listed
from onetruth.interop.proposing.queries import Reads, parts_of, reads_of, statements_in
from onetruth.interop.proposing.tables import Tables
from onetruth.interop.usage.log import Query, queries_in
from onetruth.lake.store import Lake
from onetruth.lineage.dialects import rules_for
from onetruth.state.usage import AccountDay, add_usage
from onetruth.values import Value
from onetruth.words import counted

_BY_DBT = re.compile(r'/\*\s*\{\s*"app":\s*"dbt"(?:[^}]*"node_id":\s*"\w+\.(\w+))?')


class AssetUsage(Value):
    name: str
    queries: int
    accounts: int
    last_read: date | None
    columns: dict[str, int]


class Consumer(Value):
    account: str
    declared: bool
    queries: int
    last_read: date | None
    reads: tuple[str, ...]
    """Columns, or an asset of which it may read any."""


class QueryUsage(Value):
    queries: int
    """In the log, whatever they read."""
    assets: tuple[AssetUsage, ...]
    unread: tuple[str, ...]
    """Gold assets that nobody read but dbt."""
    consumers: tuple[Consumer, ...]
    files: tuple[str, ...]
    """The governance files that were changed."""
    warnings: tuple[str, ...]


@dataclass
class _Tally:
    queries: int = 0
    last: date | None = None
    accounts: set[str] = field(default_factory=set)
    columns: Counter[ColumnId] = field(default_factory=Counter)
    whole: set[str] = field(default_factory=set)

    def add(self, query: Query, columns: Iterable[ColumnId]) -> None:
        self.queries += 1
        self.last = max(filter(None, (self.last, query.day)), default=None)
        self.accounts.add(query.account.lower())
        self.columns.update(columns)


def query_usage(root: Path, catalog: Catalog, file: Path, declare: Sequence[str], dialect: str | None) -> QueryUsage:
    if dialect and not rules_for(dialect).dialect:
        raise UsageError(f'"{dialect}" is not a dialect. Try snowflake, bigquery, databricks, trino or postgres.')
    tables, chosen = Tables(catalog), dialect or catalog.dialect
    traced = lru_cache(10_000)(lambda sql, within: _reads(sql, chosen, tables, within))
    assets, accounts = defaultdict[str, _Tally](_Tally), defaultdict[str, _Tally](_Tally)
    days = defaultdict[tuple[str, str, date | None], _Tally](_Tally)
    total, unparsed, unknown = 0, 0, set[str]()
    packages = {(asset.node_id or ".").split(".")[1] for asset in catalog.assets.values()}
    for query in queries_in(file):
        total += 1
        # Another dbt project that reads this one is a consumer like any other.
        is_own = (by_dbt := _BY_DBT.search(query.sql)) and by_dbt[1] in (None, *packages)
        parsed = [] if query.failed or is_own else traced(query.sql, query.within)
        unparsed, found = unparsed + (parsed is None), parsed or []
        unknown.update(name for each in found for name in each.unknown_tables)
        if read := {asset for each in found for asset in each.assets}:
            columns = {c for each in found for group in (each.choosing, *each.outputs.values()) for c in group}
            reader = accounts[query.account.lower()]
            reader.add(query, columns)
            # A count of rows names no column.
            reader.whole |= read - {asset for asset, _ in columns}
            reader.whole.update(asset for each in found if not each.is_whole for asset in each.assets)
            for asset in read:
                for tally in (assets[asset], days[asset, query.account.lower(), query.day]):
                    tally.add(query, (column for column in columns if column[0] == asset))
    if not total:
        raise UsageError(f"{file.name} holds no query.")
    warnings = [
        f"Left out, since they do not parse as {chosen}: {unparsed:,} of {counted(total, 'statement')}."
    ] * bool(unparsed)
    warnings += [f"No asset is the table: {listed(unknown)}."] if unknown and not assets else []
    files = _declare(root, accounts, declare)
    _store(root, days)
    decisions = load_governance(root).decisions
    known = {
        plain(each)
        for each in (e.name for group in (decisions.users, decisions.systems, catalog.exposures) for e in group)
    }
    return QueryUsage(
        queries=total,
        assets=tuple(_usage(*each) for each in _most_first(assets)),
        unread=tuple(
            sorted(name for name, each in catalog.assets.items() if each.layer == "gold" and name not in assets)
        ),
        consumers=tuple(
            Consumer(account=name, declared=plain(name) in known, queries=t.queries, last_read=t.last, reads=_names(t))
            for name, t in _most_first(accounts)
        ),
        files=tuple(files),
        warnings=tuple(warnings),
    )


def _reads(sql: str, dialect: str, tables: Tables, within: tuple[str, str]) -> list[Reads] | None:
    if not (trees := statements_in(sql, dialect)):
        return None
    found = []
    for tree in trees:
        target = tree.this.find(exp.Table) if isinstance(tree, exp.DDL | exp.DML) and tree.this else None
        if target and tables.find(
            [part.removesuffix("__dbt_tmp") for part in map(str.lower, parts_of(target))], within
        ):
            continue  # it builds the project
        if isinstance(tree, exp.Merge | exp.Update | exp.Delete):
            read = frozenset(
                a.name for table in tree.find_all(exp.Table) if (a := tables.find(parts_of(table), within))
            )
            found.append(Reads(read, {}, frozenset(), False, frozenset()))
        elif query := tree.find(exp.Query):
            if query is not tree and (ctes := tree.args.get("with_")) and not query.args.get("with_"):
                query.set("with_", ctes)
            found.append(reads_of(query, dialect, tables, within))
    return found


def _declare(root: Path, accounts: dict[str, _Tally], wanted: Sequence[str]) -> list[str]:
    """A log is a sample, so what an account was seen to read is added to what it was known to."""
    edit = Edit(root)
    for account in wanted:
        if account.lower() not in accounts:
            raise UsageError(f'No account named "{account}" read this project.{suggest(account, accounts)}')
        entry = edit.entry("systems", re.sub(r"\W+", "_", account.lower()).strip("_"))
        entry.setdefault("kind", "application")
        entry["reads"] = sorted({*entry.get("reads", ()), *_names(accounts[account.lower()])})
    return edit.save()


def _store(root: Path, days: dict[tuple[str, str, date | None], _Tally]) -> None:
    by_asset = defaultdict(list)
    for (asset, account, day), tally in days.items():
        columns = {column: count for (_, column), count in tally.columns.items()}
        by_asset[asset].append(AccountDay(account=account, day=day, queries=tally.queries, columns=columns))
    keep = load_settings(root).monitoring.keep.access_log
    add_usage(Lake(root).ensure_state(), by_asset, (datetime.now(UTC) - length_of(keep)).date() if keep else date.min)


def _usage(name: str, tally: _Tally) -> AssetUsage:
    columns = {column: count for (_, column), count in sorted(tally.columns.items())}
    return AssetUsage(
        name=name, queries=tally.queries, accounts=len(tally.accounts), last_read=tally.last, columns=columns
    )


def _names(tally: _Tally) -> tuple[str, ...]:
    return tuple(
        sorted({*tally.whole, *(f"{asset}.{name}" for asset, name in tally.columns if asset not in tally.whole)})
    )


def _most_first(tallies: dict[str, _Tally]) -> list[tuple[str, _Tally]]:
    return sorted(tallies.items(), key=lambda each: (-each[1].queries, each[0]))
