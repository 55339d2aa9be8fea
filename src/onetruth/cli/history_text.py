"""Releases and environments, for a person."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.filesize import decimal

from onetruth.cli.pieces import table, text, warning_lines, when
from onetruth.words import counted, some

if TYPE_CHECKING:
    from onetruth.lake.garbage import Collection
    from onetruth.lake.registering.catching_up import Registration
    from onetruth.pipeline.rollback import Rollback
    from onetruth.project.listings import Environment, Environments, Releases, ReleaseSummary

_NOTHING = "Nothing is published yet. Start with: onetruth run"


def releases_text(found: Releases) -> RenderableType:
    rows = [
        (
            r.id,
            when(r.created_at),
            "current" if r.current else "rolled back" if r.rolled_back else "",
            (r.git_commit or "")[:8],
            _change(r),
        )
        for r in found.releases
    ]
    return table(("release", "published", "", "commit", "change"), rows, (0,)) if rows else text(_NOTHING)


def rollback_text(done: Rollback) -> RenderableType:
    return text(
        ("✓ ", "green"),
        f"Readers now see release {done.restored} again, as release {done.release}.\n",
        "  A run on the inputs that were rolled back stays blocked until you change them, or pass --force.",
        *((f"\n  ! {warning}", "yellow") for warning in done.warnings),
    )


def registration_text(done: Registration) -> RenderableType:
    changes = f"{len(done.registered):,} registered, {len(done.dropped):,} dropped"
    if done.problems:
        head = text(("✗ ", "red"), f"Release {done.release} is not all in {done.catalog} ({changes}).")
    else:
        tables = counted(done.tables, "table")
        head = text(("✓ ", "green"), f"{tables} of release {done.release} in {done.catalog} ({changes}).")
    problems = (text(problem, indent=2) for problem in done.problems)
    return Group(head, *problems, *warning_lines(done.warnings, indent=2))


def collection_text(done: Collection) -> RenderableType:
    what = f"{counted(len(done.expired), 'release')} and {counted(done.files, 'file')} ({decimal(done.bytes)})."
    return text(f"Would remove {what}") if done.dry_run else text(("✓ ", "green"), f"Removed {what}")


def environments_text(found: Environments) -> RenderableType:
    rows = [(each.name, each.release, when(each.released_at)) for each in found.environments]
    return table(("environment", "release", "published"), rows, (1,)) if rows else text(_NOTHING)


def dropped_text(dropped: Environment) -> RenderableType:
    return text(("✓ ", "green"), f"Dropped {dropped.name}. To free the space of its own files: onetruth gc")


def _change(release: ReleaseSummary) -> str:
    if release.restores:
        return f"rollback to {release.restores}"
    return f"built {some(release.built, 2)}" if release.built else "no model built"
