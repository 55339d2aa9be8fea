"""What was generated or discovered, for a person."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.console import Group, RenderableType

from onetruth.cli.pieces import text, warning_lines
from onetruth.words import counted

if TYPE_CHECKING:
    from onetruth.ontology.discovery.discovering import Discovery
    from onetruth.ontology.generating import Generated

OUT_OF_DATE = "The generated files are out of date. Run: onetruth ontology generate"


def generated_text(result: Generated) -> RenderableType:
    verbs = ("wrote", "removed") if result.current else ("to write", "to remove")
    changed = zip(verbs, (result.written, result.removed), strict=True)
    lines = [text((f"{verb:<10}", "dim"), name, indent=2) for verb, names in changed for name in names]
    if not result.current:
        head = text((f"✗ {OUT_OF_DATE}", "red"))
    elif result.files or lines:
        head = text(("✓ ", "green"), f"Up to date: {counted(len(result.files), 'generated file')}.")
    else:
        head = text("There is nothing to generate. For relationships to declare, try: onetruth ontology discover")
    return Group(head, *lines, *warning_lines(result.warnings))


def discovery_text(found: Discovery) -> RenderableType:
    new = (
        f"{counted(len(found.entities), 'entity', 'entities')} and {counted(len(found.relationships), 'relationship')}"
    )
    where = f" Review them in {found.file}" if found.file else ""
    return Group(text(f"Proposed {new} from {counted(found.tables, 'table')}.{where}"), *warning_lines(found.warnings))
