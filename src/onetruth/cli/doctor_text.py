"""A diagnosis, for a person."""

from collections import Counter

from rich.console import Group, RenderableType

from onetruth.cli.pieces import text
from onetruth.doctor.verdicts import Diagnosis
from onetruth.words import counted

_MARKS = {"ok": ("✓ ", "green"), "warning": ("! ", "yellow"), "fault": ("✗ ", "red")}
_MOST = 20


def refusal(found: Diagnosis) -> str | None:
    faults = sum(each.status == "fault" for each in found.checks)
    return f"Found {counted(faults, 'fault')}." if faults else None


def diagnosis_text(found: Diagnosis) -> RenderableType:
    lines = [text(("mended  ", "dim"), fix) for fix in found.fixes]
    told = Counter[str]()
    for each in found.checks:
        told[each.check] += 1
        if told[each.check] <= _MOST:
            lines.append(text(_MARKS[each.status], (f"{each.check:<10}", "bold"), each.message))
            lines += [text(f"→ {each.remedy}", indent=12)] if each.remedy else []
    if more := sum(max(0, count - _MOST) for count in told.values()):
        lines.append(text(f"{more:,} more are in: onetruth doctor --json"))
    return Group(*lines, text(), text((refusal(found) or "Found no fault.", "bold")))
