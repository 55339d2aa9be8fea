"""The records that mastering has put under one golden ID with the subject's, or has asked a steward about."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from onetruth.config.masters import Master
from onetruth.config.settings import load_settings
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.erasing import conditions as sql
from onetruth.engines.duckdb.erasing.rewrites import distinct_values
from onetruth.engines.duckdb.relations import select_all
from onetruth.erasure.masters import RECORD, records_of, source_behind
from onetruth.erasure.scope import Current, Scope
from onetruth.lake.mounting import mount, mounted_name
from onetruth.lake.store import Lake
from onetruth.state.records import PRODUCTION

_SURE = 0.9


@dataclass(frozen=True)
class Match:
    asset: str
    source: str | None
    """None if the record's ID is no copy of a source's key."""
    key: str
    is_sure: bool


@dataclass(frozen=True)
class Candidate:
    """A golden record that is apart from theirs until a steward decides. The pair leaves the queue with them."""

    golden_id: str


def matches(
    lake: Lake, scope: Scope, entity: str, values: Mapping[str, frozenset[str]], keys: Mapping[str, frozenset[str]]
) -> Iterator[Match | Candidate]:
    """Without the records that have one of `values` or `keys`."""
    master = next((each for each in scope.decisions.masters if each.entity.lower() == entity.lower()), None)
    current = next((each for each in scope.currents if each.release.environment == PRODUCTION), None)
    if (
        master
        and current
        and all(master.asset(part) in current.contents.assets for part in ("records", "xref", "queue"))
    ):
        with Database(lake.work / "matched", memory_limit=load_settings(lake.project).memory_limit) as database:
            mount(lake, database, current.contents.assets, map(master.asset, ("records", "xref", "queue")))
            yield from _matches(database, scope, current, master, values, keys)


def _matches(
    database: Database,
    scope: Scope,
    current: Current,
    master: Master,
    values: Mapping[str, frozenset[str]],
    keys: Mapping[str, frozenset[str]],
) -> Iterator[Match | Candidate]:
    def read(part: str, names: list[str], condition: str) -> list[tuple[str, ...]]:
        return distinct_values(
            database, select_all(mounted_name(master.asset(part))), list(map(sql.cell, names)), condition
        )

    behind = {each.name: source_behind(scope, current, each) for each in master.sources}
    keyed = records_of(scope, current, master, lambda source: keys.get(source, frozenset()))
    columns = current.contents.assets[master.asset("records")].columns
    named = (sql.cell_among(c, values.get(f"{master.entity}.{c.name}".lower(), ())) for c in columns)
    own = set(read("records", ["source", "source_id"], sql.any_of([sql.among(RECORD, keyed), *named])))
    golden = {each for (each,) in read("xref", ["golden_id"], sql.among(RECORD, set(map("\x1f".join, own))))}
    in_cluster = sql.among(sql.cell("golden_id"), golden)
    weak = {each for (each,) in read("queue", ["golden_id"], sql.all_of(in_cluster, sql.cell("merged")))}
    members: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for each, asset, key, score in read("xref", ["golden_id", "source", "source_id", "score"], in_cluster):
        members[each].append((asset, key))
        if float(score or 0) < _SURE:
            weak.add(each)
    for each, records in members.items():
        yield from (Match(asset, behind.get(asset), key, each not in weak) for asset, key in sorted({*records} - own))
    is_paired = sql.any_of([in_cluster, sql.among(sql.cell("other_golden_id"), golden)])
    paired = {each for pair in read("queue", ["golden_id", "other_golden_id"], is_paired) for each in pair}
    yield from map(Candidate, sorted(paired - golden))
