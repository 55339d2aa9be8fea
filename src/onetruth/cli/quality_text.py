"""The waterfall and the checks, for a person."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.padding import Padding

from onetruth.cli.pieces import table, text
from onetruth.words import counted

if TYPE_CHECKING:
    from onetruth.engines.duckdb.observed import LatestResult
    from onetruth.monitor.quality_report import Quality
    from onetruth.monitor.waterfall import Stage, Waterfall

_BAR, _MOST_DAYS = 16, 14
_CAUSES = {
    "contract": "rejected by the contract",
    "deduplication": "replaced by a newer row with the same key",
    "quarantine": "kept out by a check",
    "gold": "filtered out, quarantined or lost in a join on the way to {asset}",
}


def quality_text(report: Quality) -> RenderableType:
    lines = [line for source in report.sources for line in _waterfall(source)]
    lines += _checks(report)
    return Group(*lines)


def _waterfall(source: Waterfall) -> Iterator[RenderableType]:
    yield text((source.source, "bold"), (f"   owner: {source.owner}" if source.owner else "", "dim"))
    if source.stages:
        rows = [("stage", "", "records", "pass rate", "own loss"), *map(_stage, source.stages)]
        widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
        for row, name in zip(rows, ("", *(stage.stage for stage in source.stages)), strict=True):
            cells = [f"{cell:{'<' if n < 2 else '>'}{widths[n]}}" for n, cell in enumerate(row)]
            is_drop = name == source.drop_starts_at
            style = "yellow" if is_drop else "" if name else "dim"
            yield text(("  ".join(cells).rstrip() + "  ◀" * is_drop, style), indent=2)
        if source.stages[-1].stage != "gold":
            yield text(("No Gold table has these records one by one, as far as lineage shows.", "dim"), indent=2)
    for stage in source.stages:
        if stage.stage == source.drop_starts_at:
            cause = f"{counted(stage.lost, 'record')} {_CAUSES[stage.stage].format(asset=stage.asset)}"
            yield text((f"The drop starts at {stage.stage}: {cause}.", "yellow"), indent=2)
            if stage.stage in ("contract", "quarantine"):
                query = f"select reason, count(*) from governance.dead_letters where source = '{source.source}'"
                yield text(f'See why: onetruth sql "{query} group by 1"', indent=2)
    for waiting in source.unpublished[-_MOST_DAYS:]:
        fate = (
            "refused" if waiting.rejected is None else f"{counted(waiting.rows, 'row')}, {waiting.rejected:,} rejected"
        )
        yield text(("not published  ", "yellow"), f"{waiting.file} (batch {waiting.batch}): {fate}", indent=2)
    if days := [day for day in source.divergence if day.missing][-_MOST_DAYS:]:
        figures = [(str(d.day), f"{d.bronze:,}", f"{d.silver:,}", f"{d.missing:,} ({_percent(d.rate)})") for d in days]
        yield text("")
        yield _indented(table(("landed on", "bronze", "silver", "divergence"), figures, right=(1, 2, 3)))
    yield text("")


def _stage(stage: Stage) -> tuple[str, ...]:
    filled = round(stage.pass_rate * _BAR)
    loss = f"{stage.lost:,} ({_percent(stage.loss_rate)})" if stage.lost else ""
    name = stage.asset if stage.stage == "gold" else stage.stage
    bar = "█" * filled + "░" * (_BAR - filled)
    return name, bar, f"{stage.records:,}", _percent(stage.pass_rate), loss


def _checks(report: Quality) -> Iterator[RenderableType]:
    if not report.checks:
        yield text("No check has run yet.")
        return
    troubled = [check for check in report.checks if check.status != "passed"]
    yield text((f"{len(report.checks) - len(troubled):,} of {counted(len(report.checks), 'check')} passed", "bold"))
    yield text((", ".join(f"{each.name} {_percent(each.score)}" for each in report.dimensions), "dim"), indent=2)
    if troubled:
        rows = [(check.asset or "", check.check, check.status, *_figures(check)) for check in troubled]
        yield _indented(table(("asset", "check", "status", "score", "failed"), rows, right=(3, 4)))


def _figures(check: LatestResult) -> tuple[str, str]:
    """One that could not be run has none."""
    return ("", "") if check.score is None else (_percent(check.score), f"{check.failed or 0:,}")


def _percent(share: float) -> str:
    """Never 100% or 0% for what is only nearly so."""
    shown = f"{share:.1%}"
    return {"100.0%": ">99.9%", "0.0%": "<0.1%"}.get(shown, shown) if 0 < share < 1 else shown


def _indented(grid: RenderableType) -> RenderableType:
    return Padding(grid, (0, 0, 0, 2), expand=False)
