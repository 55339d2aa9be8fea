"""A run's result, its failures and a project's status, for a person."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.padding import Padding

from onetruth.cli.pieces import age, table, text, warning_lines
from onetruth.cli.run_refusal import what_readers_see
from onetruth.failures import Failure
from onetruth.words import counted, some, time_since

if TYPE_CHECKING:
    from onetruth.pipeline.results import RunResult
    from onetruth.project.listings import Failures, Status

_ROWS_IN_A_RUN = 5
_MOST_LINES = 12


def run_text(result: RunResult) -> RenderableType:
    lines: list[RenderableType] = [_headline(result)]
    lines += _landed(result)
    if result.built:
        lines.append(text(("built    ", "dim"), some(result.built), indent=2))
    if result.embedded is not None:
        lines.append(text(("indexed  ", "dim"), f"for search, {counted(result.embedded, 'chunk')} embedded", indent=2))
    if result.tests:
        lines.append(text(("passed   ", "dim"), counted(result.tests, "test"), indent=2))
    lines += warning_lines(result.warnings[:_MOST_LINES], indent=2)
    if len(result.warnings) > _MOST_LINES:
        lines.append(
            text((f"! {len(result.warnings) - _MOST_LINES:,} more are in: onetruth status --json", "yellow"), indent=2)
        )
    lines += [text((f"✗ {error}", "red"), indent=2) for error in result.source_errors.values()]
    for failure in result.failures:
        lines += _failure(failure, _ROWS_IN_A_RUN)
        if failure.rows:
            environment = "" if result.environment == "prod" else f" --env {result.environment}"
            lines.append(
                text(f"See the rows: onetruth failures {failure.asset or failure.check}{environment}", indent=2)
            )
    return Group(*lines)


def failures_text(found: Failures) -> RenderableType:
    lines = [line for failure in found.failures for line in _failure(failure, len(failure.rows))]
    return Group(*lines) if lines else text("Nothing failed in the last run.")


def status_text(status: Status) -> RenderableType:
    if status.released_at:
        held = f"({age(status.released_at)}, {counted(status.assets, 'asset')})"
        lines = [text((f"Readers of {status.environment} are on release {status.release} ", "bold"), held)]
    else:
        lines = [text("Nothing is published yet. Start with: onetruth run")]
    if unended := status.unended_run:
        since = f"{time_since(unended.started_at)} ago"
        stopped = f"began {since}, and was killed or met an error. Readers saw no part of it. Go on with: onetruth run"
        label, said = ("running      ", f"since {since}") if unended.running else ("last run     ", stopped)
        lines.append(text((label, "dim"), (said, "" if unended.running else "red"), indent=2))
    elif run := status.last_run:
        advice = ". See why: onetruth failures" if run.failures else ""
        style = "red" if run.failures else ""
        lines.append(text(("last run     ", "dim"), (f"{run.status} ({age(run.started_at)}){advice}", style), indent=2))
    if status.stale:
        lines.append(text(("stale        ", "dim"), some(status.stale), indent=2))
    for source in status.sources:
        for label, files in (("waiting      ", source.waiting), ("unpublished  ", source.unpublished)):
            if files:
                lines.append(text((label, "dim"), f"{source.name}: {some(files, 3)}", indent=2))
    return Group(*lines)


def _headline(result: RunResult) -> RenderableType:
    place = "" if result.environment == "prod" else f" to {result.environment}"
    if result.status == "published":
        return text(
            ("✓ ", "green"), (f"Published release {result.release}{place}", "bold"), f" in {result.seconds:.1f} s."
        )
    if result.status == "unchanged":
        return text(("✓ ", "green"), ("Nothing has changed. ", "bold"), what_readers_see(result))
    return text(("✗ ", "red"), ("Release blocked. ", "bold"), what_readers_see(result))


def _landed(result: RunResult) -> Iterator[RenderableType]:
    landed = [delivery for delivery in result.landed if delivery.status not in ("copy", "refused", "removed")]
    for source in dict.fromkeys(delivery.source for delivery in landed):
        own = [delivery for delivery in landed if delivery.source == source]
        origin = f"{own[0].file} (batch {own[0].batch})" if len(own) == 1 else counted(len(own), "batch", "batches")
        rows = counted(sum(delivery.rows for delivery in own), "row")
        yield text(("landed   ", "dim"), f"{source}: {rows} from {origin}", indent=2)
    if removed := [delivery.file for delivery in result.landed if delivery.status == "removed"]:
        yield text(("removed  ", "dim"), some(removed), indent=2)
    copies = [delivery.cause or "" for delivery in result.landed if delivery.status == "copy"]
    yield from (text(("skipped  ", "dim"), cause, indent=2) for cause in copies[:_MOST_LINES])
    if len(copies) > _MOST_LINES:
        yield text(f"and {len(copies) - _MOST_LINES:,} more: onetruth batches", indent=11)


def _failure(failure: Failure, most_rows: int) -> Iterator[RenderableType]:
    subject = "  ".join(filter(None, (failure.asset, failure.check)))
    owner = (f"   owner: {failure.owner}" if failure.owner else "", "dim")
    if failure.rows and len(failure.message) < 40:
        yield text((subject, "bold"), f"  {failure.message}", owner, indent=2)
    else:
        if subject:
            yield text((subject, "bold"), owner, indent=2)
        yield text(failure.message.expandtabs(2), indent=4 if subject else 2)
    if rows := failure.rows[:most_rows]:
        yield Padding(table(failure.columns, rows), (0, 0, 0, 4), expand=False)
        if (failure.count or 0) > len(rows) and len(rows) == most_rows:
            yield text((f"the first {len(rows)} of {failure.count:,}", "dim"), indent=4)
