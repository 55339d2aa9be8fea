"""Tells the totals and remarks at the end of a table from its last rows of data."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Literal

from onetruth.ingest.formats.header import Row, is_figure

Kind = Literal["remark", "total", "bare total"]

LOOK_BACK = 10
_TOTAL = re.compile(
    r"((grand|sub|overall|report)[ -]?)?(totals?|sum)( (général|general|geral))?"
    r"|(gesamt|zwischen)?summe|gesamt|total[et]|totaal|summa|suma|razem|итого|合計|合计|总计",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-=_*`~ ]{3,}|\x1a")
_REMARK = re.compile(
    r"\(?[\d,]+ (rows?|records?|row\(s\))( \w+)?\)?\.?$|page \d+( of \d+)?$|\W*end of (file|report|data|export)|# "
    r"|(report )?(generated|exported|printed|prepared|downloaded|created|completion time)( (on|at|by|from|with)\b|:)"
    r"|(source|notes?|(total |number of )?(rows|records)|(row|record) count) ?:|©|copyright ",
    re.IGNORECASE,
)


def kind_of(row: Row, after_blank: bool, width: int) -> Kind | None:
    """What a row looks like, if no row of data follows it."""
    filled = row.filled
    if row.fault or not filled:
        return None
    if width == 1:
        return "remark" if filled[0] in ("\x1a", "```") else None
    label, figures = filled[0], filled[1:]
    if _TOTAL.fullmatch(label.strip(" :*")) and figures and all(is_figure(f) or f[0] in "=-" for f in figures):
        return "total"
    if len(filled) == 1 and _RULE.fullmatch(label):
        return "remark"
    if _REMARK.match(label) and (len(filled) == 1 or (after_blank and len(filled) == 2 < width)):
        return "remark"
    if after_blank and row.extent == 1 and len(label.split()) >= (2 if len(row.cells) < width else 5):
        return "remark"
    return "bare total" if not row.cells[0].strip() and all(map(is_figure, filled)) else None


def adds_up(row: Row, sums: Callable[[int], Sequence[float]], every: bool) -> bool:
    """Whether the row's figures are sums of their columns. `sums` gives one for each decimal separator."""
    checks = []
    for position, cell in enumerate(row.cells):
        if is_figure(cell):
            pairs = zip(_readings(cell), sums(position), strict=True)
            checks.append(any(own and math.isclose(own, total, abs_tol=0.0051) for own, total in pairs))
        elif cell.upper().startswith(("=SUM(", "=SUBTOTAL(")):
            checks.append(True)
    return all(checks) if every else any(checks)


def _readings(cell: str) -> list[float]:
    sign = -1 if re.search(r"^\s*[-(\u2212]|-\s*$", cell) else 1
    readings = []
    for mark in ".,":
        try:
            readings.append(sign * float(re.sub(f"[^0-9{mark}]", "", cell).replace(",", ".")))
        except ValueError:
            readings.append(0.0)
    return readings
