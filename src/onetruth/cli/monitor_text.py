"""What the monitor found, for a person."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType

from onetruth.cli.pieces import age, text, warning_lines, when
from onetruth.words import counted, some

if TYPE_CHECKING:
    from onetruth.monitor.watching import Watched
    from onetruth.state.incidents import Incident


def open_incidents(watched: Watched) -> str | None:
    count = len(watched.incidents)
    return f"{counted(count, 'incident')} {'is' if count == 1 else 'are'} open." if count else None


def watched_text(watched: Watched) -> RenderableType:
    headline = open_incidents(watched)
    mark = ("✗ ", "red") if headline else ("✓ ", "green")
    lines: list[RenderableType] = [
        text(mark, (headline or "No incident is open.", "bold"), (f"  {when(watched.checked_at)}", "dim"))
    ]
    for incident in watched.incidents:
        lines += _incident(incident, incident.id in watched.opened)
    if watched.closed:
        lines.append(text(("closed     ", "dim"), f"incident {', '.join(map(str, watched.closed))}", indent=2))
    for sent in watched.alerts:
        what = f"{'a digest of ' * sent.digest}incident {', '.join(map(str, sent.incidents))} to {sent.channel}"
        if sent.problem:
            lines.append(
                text((f"! Could not send {what}: {sent.problem}. The next look tries again.", "red"), indent=2)
            )
        else:
            lines.append(text(("sent       ", "dim"), what, indent=2))
    if watched.too_short:
        cause = f"Too short a history to show anomalies, which takes {watched.baseline_days} days: "
        lines.append(text((cause + some(watched.too_short, 3), "dim"), indent=2))
    lines += warning_lines(watched.warnings, indent=2)
    return Group(*lines)


def _incident(incident: Incident, is_new: bool) -> Iterator[RenderableType]:
    facts = f"Tier {incident.tier}, {'new' if is_new else age(incident.opened_at)}, owner: {incident.owner or 'nobody'}"
    yield text(
        (f"{incident.id}  {incident.asset or 'the run'}", "bold"),
        f"  {incident.kind}",
        (f"   {facts}", "dim"),
        indent=2,
    )
    yield from (text(finding, indent=5) for finding in incident.findings)
    if incident.affected:
        yield text(("affects ", "dim"), some(incident.affected), indent=5)
    if incident.kind == "blocked":
        yield text("See why: onetruth failures", indent=5)
    elif incident.kind in ("anomaly", "drift", "gap"):
        yield text(f"If it is meant: onetruth monitor --accept {incident.id}", indent=5)
