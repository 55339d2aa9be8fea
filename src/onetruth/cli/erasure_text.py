"""An erasure's plan and certificate, for a person."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType

from onetruth.cli.pieces import table, text, when
from onetruth.words import counted, some

if TYPE_CHECKING:
    from onetruth.erasure.reports import Erasure, Erasures


def erasure_text(erasure: Erasure) -> RenderableType:
    return Group(
        _headline(erasure),
        *_changes(erasure),
        *_proof(erasure),
        *_failing(erasure),
        *_out_of_reach(erasure),
        *_next(erasure),
    )


def erasures_text(found: Erasures) -> RenderableType:
    rows = [
        (each.id, when(each.requested_at), each.requested_by, _what(each), each.reference or "", _standing(each))
        for each in found.erasures
    ]
    columns = ("erasure", "requested", "by", "of", "reference", "")
    return table(columns, rows, (0,)) if rows else text("Nothing has been erased.")


def _headline(erasure: Erasure) -> RenderableType:
    if erasure.status == "planned":
        return text(f"The plan for erasing {_what(erasure)}. Nothing has changed.")
    mark = ("✓ ", "green") if erasure.verified else ("✗ ", "red")
    reference = f" ({erasure.reference})" if erasure.reference else ""
    asked = f"Requested by {erasure.requested_by} at {when(erasure.requested_at)}{reference}."
    return text(mark, f"Erasure {erasure.id}, of {_what(erasure)}, is {_standing(erasure)}. {asked}")


def _changes(erasure: Erasure) -> Iterator[RenderableType]:
    if erasure.tables:
        rows = [
            (each.table, each.environment or "all", each.deleted, each.changed, "stale until the next run" * each.stale)
            for each in erasure.tables
        ]
        yield from (
            text(""),
            table(("table", "environment", "rows deleted", "rows changed", ""), rows, (2, 3)),
            text(""),
        )
    elif erasure.status != "unfinished":
        yield text("No row matches. Check the value, if you expected one to.", indent=2)
    lines = {
        "aliases": erasure.aliases and f"{counted(erasure.aliases, 'more identifier')} found in their records",
        "matched": erasure.matched and f"{counted(erasure.matched, 'more record')} with the same golden ID",
        "originals": erasure.originals and f"the kept bytes of {counted(erasure.originals, 'delivery', 'deliveries')}",
        "retired": erasure.retired and f"releases {some(list(map(str, erasure.retired)), 12)}, for good",
        "published": ", ".join(f"release {number} in {name}" for name, number in sorted(erasure.published.items())),
    }
    yield from (text((f"{label:<11}", "dim"), str(line), indent=2) for label, line in lines.items() if line)


def _proof(erasure: Erasure) -> Iterator[RenderableType]:
    if erasure.status == "done":
        where = "all their text, and the mapped columns" if "text" in erasure.proof else "the mapped columns only"
        where = "the licensed columns" if erasure.license else where
        yield text((f"{'proof':<11}", "dim"), f"decoded {erasure.files_decoded:,} files; searched {where}", indent=2)
    yield from (text((f"{'unproven':<11}", "red"), problem, indent=2) for problem in erasure.unproven)


def _failing(erasure: Erasure) -> Iterator[RenderableType]:
    if erasure.failing_tests:
        yield text(("\nThese tests will then block a run:", "yellow"))
    for each in erasure.failing_tests:
        what = f"{each.asset}  {each.test}  {counted(each.rows, 'row')} in {each.environment}"
        yield text(what, (f"  {each.advice}", "dim"), indent=2)


def _out_of_reach(erasure: Erasure) -> Iterator[RenderableType]:
    if erasure.out_of_reach:
        yield text("\nOut of reach:")
    yield from (text(each.name, (f"  {each.advice}", "dim"), indent=2) for each in erasure.out_of_reach)


def _next(erasure: Erasure) -> Iterator[RenderableType]:
    if erasure.status == "planned":
        is_open = not erasure.doubtful and any(each.kind == "doubtful" for each in erasure.out_of_reach)
        choice = ", and --doubtful erase or --doubtful keep for the records that may be theirs" * is_open
        yield text(f"\nTo carry it out, add --yes{choice}. It cannot be undone.")
    elif erasure.status == "unfinished":
        yield text("\nNo run can publish until you finish it: onetruth erase --resume")
    elif erasure.unproven:
        yield text("\nDelete or move what is unproven, then erase again for a new certificate.")


def _what(erasure: Erasure) -> str:
    if erasure.license:
        return f'the content under the licence "{erasure.license}"'
    return f"one {erasure.entity} by {erasure.attribute}"


def _standing(erasure: Erasure) -> str:
    return "unfinished" if erasure.status == "unfinished" else "verified" if erasure.verified else "not proven"
