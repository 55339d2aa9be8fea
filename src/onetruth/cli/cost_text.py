"""Cost by month, for a person."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType

from onetruth.cli.pieces import table, text

if TYPE_CHECKING:
    from onetruth.monitor.cost import Cost, Line, Month

_MOST_UNREAD = 20


def cost_text(cost: Cost) -> RenderableType:
    currency = cost.rates.currency
    lines = [line for month in cost.months for line in _month(month, currency)] or [text("Nothing was built or read.")]
    if cost.unread:
        lines.append(text((f"Nobody has read these, or anything made from them, in {cost.unread_days} days", "bold")))
        rows = [
            (
                u.asset,
                u.owner or "",
                f"{u.last_read:%Y-%m-%d}" if u.last_read else "never",
                f"{u.bytes:,}",
                _money(u.cost),
            )
            for u in cost.unread[:_MOST_UNREAD]
        ]
        lines.append(table(("asset", "owner", "last read", "bytes", currency), rows, right=(3, 4)))
        if len(cost.unread) > _MOST_UNREAD:
            lines.append(text((f"and {len(cost.unread) - _MOST_UNREAD:,} more: onetruth cost --json", "dim")))
    if not (cost.rates.engine_hour or cost.rates.gb_month):
        lines.append(
            text(("! To put a price on this, set rates.engine_hour and rates.gb_month in onetruth.yml.", "yellow"))
        )
    return Group(*lines)


def _month(month: Month, currency: str) -> Iterator[RenderableType]:
    yield text((f"{month.month}  {_money(month.total.cost)} {currency}", "bold"))
    parts = (("product", month.products), ("team", month.teams), ("workload", month.workloads))
    rows = [("" if place else by, *_line(line)) for by, lines in parts for place, line in enumerate(lines)]
    yield table(("by", "", "builds", "queries", "rows", "GB-months", currency), rows, right=range(2, 7))
    yield text("")


def _line(line: Line) -> tuple[str, ...]:
    spent = _money(line.cost) + ("" if line.budget is None else f" of {_money(line.budget)}")
    seconds = (f"{line.build_seconds:,.1f} s", f"{line.query_seconds:,.1f} s")
    return line.name or "(none)", *seconds, f"{line.rows:,}", f"{line.gb_months:,.3f}", spent


def _money(amount: float) -> str:
    return "<0.01" if 0 < amount < 0.005 else f"{amount:,.2f}"
