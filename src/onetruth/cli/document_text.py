"""Drafts and wording, for a person."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from onetruth.cli.pieces import text, warning_lines
from onetruth.documenting.drafting import Documented, Drafted
from onetruth.documenting.rewording import Reworded
from onetruth.words import counted, some

_MOST_SHOWN = 3


def documented_text(found: Documented) -> RenderableType:
    return Group(*_lines(found))


def reworded_text(found: Reworded) -> RenderableType:
    now = {"description": found.description, "explanation": found.explanation}
    head = f"{found.subject} has this wording." if any(now.values()) else f"{found.subject} has no wording of its own."
    lines = [text((f"{field}  ", "dim"), said, indent=2) for field, said in now.items() if said]
    lines += [text((f"its {field} was: {said}", "dim"), indent=2) for field, said in found.replaced.items()]
    return Group(text(("✓ ", "green"), head), *lines)


def _lines(found: Documented) -> Iterator[RenderableType]:
    is_short = len(found.drafted) <= _MOST_SHOWN
    for each in found.drafted if is_short else ():
        yield from _drafted(each)
    kept = f" {counted(found.unchanged, 'table has', 'tables have')} not changed." if found.unchanged else ""
    yield text(("✓ ", "green"), f"Drafted {counted(len(found.drafted), 'table')}.{kept}")
    if not is_short:
        yield text(some([each.asset for each in found.drafted]), indent=2)
        yield text(("Read one with: onetruth describe NAME", "dim"), indent=2)
    remarks = {
        "Tags that the model proposes. None applies until it is in a governance file": [
            (each.column, ", ".join(each.tags)) for each in found.proposed_tags
        ],
        "Logic that the model takes to be in the wrong layer": [(e.subject, e.text) for e in found.misplaced_logic],
        "Wording to read again. Confirm or change it with `onetruth docs reword`": [
            (each.subject, each.text) for each in found.outdated_wording
        ],
    }
    for heading, listed in remarks.items():
        yield from (text(), text((f"{heading}:", "bold"))) if listed else ()
        yield from (text((f"{subject}  ", "cyan"), said, indent=2) for subject, said in listed)
    yield from warning_lines(found.warnings)


def _drafted(draft: Drafted) -> Iterator[RenderableType]:
    yield text((draft.asset, "bold"), (f"  ({draft.origin.mark})", "dim"))
    if draft.description:
        yield text(draft.description, indent=2)
    for column in draft.columns:
        yield text((column.name, "cyan"), indent=2)
        yield from (text(said, indent=4) for said in (column.description, column.explanation) if said)
    yield text()
