"""A warehouse's export, for a person."""

from rich.console import Group, RenderableType

from onetruth.cli.pieces import text, warning_lines
from onetruth.interop.bundles import WarehouseExport
from onetruth.words import counted


def export_text(found: WarehouseExport) -> RenderableType:
    return Group(
        text(f"Wrote {counted(len(found.files), 'file')} to {found.folder}, for review. Nothing has been applied."),
        *(text(name, indent=2) for name in found.files),
        text(f"Protected by a tag: {counted(found.tagged_columns, 'column')}."),
        *warning_lines(found.warnings),
    )


def checked_text(found: WarehouseExport) -> RenderableType:
    return text(f"The rules in {found.folder} fit the release and today's decisions.")
