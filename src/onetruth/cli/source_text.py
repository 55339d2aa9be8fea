"""Drafts, checks and deliveries, for a person."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.console import Group, RenderableType

from onetruth.cli.pieces import table, text, warning_lines, when
from onetruth.words import counted

if TYPE_CHECKING:
    from onetruth.ingest.check import FileCheck
    from onetruth.ingest.databases.upkeep import CopyDue, TableStatuses, TornDown
    from onetruth.ingest.withdrawal import Withdrawal
    from onetruth.project.authoring import Drafted
    from onetruth.project.listings import Batches
    from onetruth.project.starting import Started


def started_text(started: Started) -> RenderableType:
    done = (("Created", started.created), ("Updated", started.updated))
    lines = [text(f"{verb} {', '.join(files)}.") for verb, files in done if files]
    return Group(
        *(lines or [text("The project has all it needs already.")]),
        *warning_lines(started.warnings),
        text(
            "Next: onetruth check, or onetruth serve"
            if started.attached
            else "Next: onetruth source add FILE, then onetruth run"
        ),
    )


def drafted_text(drafted: Drafted) -> RenderableType:
    lines = [text(drafted.yaml.rstrip()), text()]
    lines += warning_lines(drafted.warnings)
    if drafted.file:
        system, _, name = drafted.source.partition(".")
        lines.append(text(("✓ ", "green"), f"Wrote {drafted.file}. Check its types, then: onetruth run"))
        lines.append(text(f"A model reads it as {{{{ source('{system}', '{name}') }}}}", indent=2))
    return Group(*lines)


def check_text(checked: FileCheck) -> RenderableType:
    counts = f"{counted(checked.rows, 'row')}: {checked.accepted:,} accepted, {checked.rejected:,} rejected."
    verdict = (
        ("✗ A run would stop at this file. ", "red") if checked.problems else ("✓ It meets the contract. ", "green")
    )
    lines = [text(verdict, counts if checked.rows or not checked.problems else "")]
    lines += [text(problem, indent=2) for problem in checked.problems]
    lines += warning_lines(checked.warnings, indent=2)
    lines += [text((f"line {letter.line}  ", "dim"), letter.reason, indent=2) for letter in checked.dead_letters]
    return Group(*lines)


def batches_text(found: Batches) -> RenderableType:
    rows = [(d.batch, d.source, d.file, d.status, f"{d.rows:,}", when(d.loaded_at)) for d in found.batches]
    return (
        table(("batch", "source", "file", "status", "rows", "landed"), rows, (0, 4))
        if rows
        else text("Nothing has landed.")
    )


def needing_care(found: TableStatuses) -> str | None:
    advice = {
        "slot_lost": "{0} has lost its slot. The next run copies its table afresh.",
        "orphaned": "{0} is not captured any more, but its slot fills the server's disk: onetruth source teardown {0}",
    }
    lost = (advice[each.status].format(each.source) for each in found.sources if each.status in advice)
    return "\n".join([*lost, *filter(None, (each.error for each in found.sources))]) or None


def tables_text(found: TableStatuses) -> RenderableType:
    rows = [
        (
            each.source,
            each.status.replace("_", " "),
            when(each.landed_at) if each.landed_at else "",
            each.slot or each.cursor or "",
            *("" if size is None else f"{size / 1e6:,.1f} MB" for size in (each.lag_bytes, each.retained_bytes)),
        )
        for each in found.sources
    ]
    if not rows:
        return text("No source is of kind postgres or database.")
    listed = table(("source", "status", "landed", "slot or cursor", "lag", "log kept"), rows, (4, 5))
    return Group(listed, *(text((f"✗ {line}", "red")) for line in (needing_care(found) or "").splitlines()))


def copy_text(due: CopyDue) -> RenderableType:
    return text(("✓ ", "green"), f"The next run copies {due.source} afresh: onetruth run")


def teardown_text(done: TornDown) -> RenderableType:
    dropped = (
        f"Dropped the {' and the '.join(done.dropped)}." if done.dropped else "The server had nothing left to drop."
    )
    if done.forgotten:
        dropped = f"Forgot the slot {done.forgotten}. If its server comes back, drop it and its publication there."
    again = [text(f"Take {done.source} out of governance/, or the next run starts it again.", indent=2)]
    return Group(text(("✓ ", "green"), dropped), *again * done.declared)


def withdrawal_text(done: Withdrawal) -> RenderableType:
    taken = done.withdrawn
    return Group(
        text(("✓ ", "green"), f"Withdrew batch {taken.batch} of {taken.source} ({taken.file})."),
        *(text(f"Batch {back.batch} ({back.file}) counts again.", indent=2) for back in done.restored),
        text("Readers see the change after the next run: onetruth run", indent=2),
    )
