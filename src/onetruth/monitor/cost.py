"""Prices each month's builds, queries and storage, and finds what nobody reads."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from onetruth.catalog.model import Catalog
from onetruth.config.monitoring import Rates
from onetruth.engines.duckdb import usage
from onetruth.engines.duckdb.usage import Use
from onetruth.errors import UsageError
from onetruth.lake.observation_tables import ACCESS_LOG, BUILD_LOG
from onetruth.lake.store import Lake
from onetruth.lake.tables import bytes_of
from onetruth.monitor.scene import Scene, looking
from onetruth.quality.planning import upstream
from onetruth.state.records import PRODUCTION
from onetruth.values import Value

UNREAD_DAYS = 30


class Line(Value):
    name: str | None
    """None for what has no such tag."""
    build_seconds: float
    query_seconds: float
    rows: int
    gb_months: float
    cost: float
    budget: float | None = None


class Month(Value):
    month: str
    total: Line
    products: list[Line]
    teams: list[Line]
    workloads: list[Line]


class Unread(Value):
    asset: str
    owner: str | None
    last_read: datetime | None
    bytes: int
    cost: float
    """In the newest month shown."""


class Cost(Value):
    rates: Rates
    months: list[Month]
    """Newest first."""
    unread_days: int
    unread: list[Unread]


def cost(lake: Lake, month: str | None, now: datetime | None = None) -> Cost:
    if month is not None and not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", month):
        raise UsageError(f'"{month}" is not a month. Write it like 2026-03.')
    with looking(lake, PRODUCTION, now or datetime.now(UTC)) as scene:
        database, rates = scene.reader.database, scene.settings.rates
        reads, built = scene.reader.rows(ACCESS_LOG), scene.reader.rows(BUILD_LOG)
        uses = [*usage.builds(database, built), *usage.storage(database, built, PRODUCTION, scene.now)]
        by_month = defaultdict(list)
        for use in (*uses, *usage.queries(database, reads)):
            if month in (None, use.month):
                by_month[use.month].append(use)
        served = products_served(scene.catalog) if scene.catalog else {}
        budgets = {load.name: load.budget.monthly for load in scene.decisions.workloads if load.budget}
        return Cost(
            rates=rates,
            months=[_month(name, by_month[name], served, budgets, rates) for name in sorted(by_month, reverse=True)],
            unread_days=UNREAD_DAYS,
            unread=_unread(scene, usage.last_reads(database, reads), by_month[max(by_month)] if by_month else []),
        )


def products_served(catalog: Catalog) -> dict[str, set[str]]:
    """For each asset, the products that hold it or are made from it. They share its cost equally."""
    served: dict[str, set[str]] = {name: set() for name in catalog.assets}
    for name, asset in catalog.assets.items():
        for part in (name, *upstream(catalog, name)) if asset.products else ():
            served.setdefault(part, set()).update(asset.products)
    return served


def _month(
    name: str, uses: Sequence[Use], served: Mapping[str, set[str]], budgets: Mapping[str, float], rates: Rates
) -> Month:
    def lines(names_of: Callable[[Use], Iterable[str | None]]) -> list[Line]:
        shares = defaultdict(list)
        for use in uses:
            names = list(names_of(use)) or [None]
            for each in names:
                shares[each].append((use, 1 / len(names)))
        found = (_line(each, own, rates) for each, own in shares.items())
        return sorted(found, key=lambda line: (-line.cost, -line.build_seconds - line.query_seconds, line.name or ""))

    workloads = lines(lambda use: [use.workload])
    return Month(
        month=name,
        total=_line(None, [(use, 1) for use in uses], rates),
        products=lines(lambda use: served.get(use.asset or "", use.products)),
        teams=lines(lambda use: [use.team]),
        workloads=[line.model_copy(update={"budget": budgets.get(line.name or "")}) for line in workloads],
    )


def _line(name: str | None, shares: Sequence[tuple[Use, float]], rates: Rates) -> Line:
    building = sum(use.seconds * share for use, share in shares if use.asset)
    querying = sum(use.seconds * share for use, share in shares if not use.asset)
    stored = sum(use.gb_months * share for use, share in shares)
    return Line(
        name=name,
        build_seconds=building,
        query_seconds=querying,
        rows=round(sum(use.rows * share for use, share in shares)),
        gb_months=stored,
        cost=(building + querying) / 3_600 * rates.engine_hour + stored * rates.gb_month,
    )


def _unread(scene: Scene, last_reads: Mapping[str, datetime], uses: Sequence[Use]) -> list[Unread]:
    """An asset is in use if it, or anything made from it, has been read, or if an exposure reads it from outside."""
    if not (catalog := scene.catalog):
        return []
    read = {name for name, at in last_reads.items() if scene.now - at <= timedelta(days=UNREAD_DAYS)}
    read |= {name for exposure in catalog.exposures for name in exposure.assets}
    needed = read.union(*(upstream(catalog, name) for name in read))
    found = [
        Unread(
            asset=name,
            owner=asset.owner,
            last_read=last_reads.get(name),
            bytes=bytes_of(scene.lake, asset.table) if asset.table else 0,
            cost=_line(name, [(use, 1) for use in uses if use.asset == name], scene.settings.rates).cost,
        )
        for name, asset in scene.contents.assets.items()
        if name not in needed and asset.kind != "bronze"
    ]
    return sorted(found, key=lambda each: (-each.cost, -each.bytes, each.asset))
