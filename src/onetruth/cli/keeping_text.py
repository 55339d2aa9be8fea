"""Moves, backups and restores, for a person."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.filesize import decimal

from onetruth.cli.pieces import text
from onetruth.words import counted

if TYPE_CHECKING:
    from onetruth.lake.copying.reports import Copy, Reopened


def backup_text(done: Copy) -> RenderableType:
    return _copied("Backed up", done, "It holds every row unmasked, and no later erasure reaches it.")


def restore_text(done: Copy) -> RenderableType:
    since = f"since {done.as_of:%Y-%m-%d %H:%M} UTC"
    return _copied("Restored", done, f"Before you serve it, repeat every erasure and revocation of a token {since}.")


def move_text(done: Copy) -> RenderableType:
    is_shared = done.target.startswith("s3://")
    onward = "Start any server again." if is_shared else "Remove lake and state from onetruth.yml."
    return _copied("Moved", done, f"{onward} The lake at {done.source} is whole, and closed: no erasure reaches it.")


def reopened_text(done: Reopened) -> RenderableType:
    warning = f"\n  ! Nothing stops a write to {done.abandoned}. Delete that lake, and repeat its erasures here."
    return text(("✓ ", "green"), f"The lake at {done.lake} is in use again.", (warning, "yellow"))


def _copied(verb: str, done: Copy, warning: str) -> RenderableType:
    what = f"{counted(done.files, 'file')} ({decimal(done.bytes)}) and {counted(done.rows, 'record')}"
    return text(("✓ ", "green"), f"{verb} {what} to {done.target}, and read them back.", (f"\n  ! {warning}", "yellow"))
