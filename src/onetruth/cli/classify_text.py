"""Proposed tags, for a person."""

from __future__ import annotations

import shlex
from itertools import groupby
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType

from onetruth.cli.pieces import text, warning_lines
from onetruth.words import counted, some

if TYPE_CHECKING:
    from onetruth.project.classifying import Classification


def classification_text(found: Classification) -> RenderableType:
    listed = found.proposals or found.accepted or found.declined
    lines = warning_lines(found.warnings)
    if not listed:
        return Group(*lines, text(("✓ ", "green"), f"No open proposal for {counted(found.scanned, 'column')}."))
    for asset, group in groupby(listed, lambda proposal: proposal.asset):
        proposals = list(group)
        width = max(len(proposal.column) for proposal in proposals)
        lines.append(text((asset, "bold")))
        for proposal in proposals:
            meant = f" as {proposal.attribute}" if proposal.attribute else ""
            why = f"  {proposal.confidence}: {'; '.join(proposal.evidence)}"
            lines.append(text(f"{proposal.column:{width}}  ", ", ".join(proposal.tags) + meant, (why, "dim"), indent=2))
    lines.append(text())
    if not found.proposals:
        done = f"{'Accepted' if found.accepted else 'Declined'} {counted(len(listed), 'proposal')}"
        return Group(*lines, text(("✓ ", "green"), f"{done}, in {some(found.files)}."))
    return Group(
        *lines,
        text(f"{counted(len(listed), 'proposal')} for {counted(found.scanned, 'column')}."),
        text(f"Decline one: onetruth classify {shlex.quote(listed[0].name)} --decline --reason TEXT", indent=2),
        text("Accept the rest: give the same command again, with --accept", indent=2),
    )
