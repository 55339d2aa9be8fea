"""Finds the grids that the lines drawn on a PDF's page make."""

import ctypes
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

NEAR = 3.0
"""In points. Lines that are closer are one, and a filled shape that is thinner is a line."""
# A page with more is a drawing.
_MOST_SEGMENTS, _MOST_RULES = 20_000, 600


class Rule(NamedTuple):
    at: float
    start: float
    stop: float

    def passes(self, place: float) -> bool:
        return self.start - NEAR <= place <= self.stop + NEAR


@dataclass(frozen=True)
class Grid:
    across: list[Rule]
    down: list[Rule]

    def borders(self) -> tuple[list[float], list[float]]:
        """Of its columns and of its rows, both rising. Its outer ones need not be drawn."""
        return _borders(self.down, self.across), _borders(self.across, self.down)


def grids_on(page: Any) -> Iterator[Grid]:
    across, down = [], []
    for (x, y), (to_x, to_y) in _strokes(page):
        if abs(y - to_y) < 1 < abs(x - to_x):
            across.append(Rule(y, min(x, to_x), max(x, to_x)))
        elif abs(x - to_x) < 1 < abs(y - to_y):
            down.append(Rule(x, min(y, to_y), max(y, to_y)))
    across, down = _joined(across), _joined(down)
    if len(across) + len(down) > _MOST_RULES:
        return
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for rule in down:
        if len(crossed := {other for other in across if other.passes(rule.at) and rule.passes(other.at)}) > 1:
            met = [group for group in groups if group[0] & crossed]
            groups = [group for group in groups if group not in met]
            groups.append((crossed.union(*(each for each, _ in met)), [rule, *(r for _, each in met for r in each)]))
    yield from (Grid(sorted(crossed), sorted(rules)) for crossed, rules in groups)


def _strokes(page: Any) -> list[tuple[tuple[float, float], tuple[float, float]]]:
    from pypdfium2 import raw

    found, seen = [], 0
    x, y, fill, stroke = ctypes.c_float(), ctypes.c_float(), ctypes.c_int(), ctypes.c_int()
    for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH]):
        count = raw.FPDFPath_CountSegments(path)
        if (seen := seen + count) > _MOST_SEGMENTS:
            return []
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        matrix, form = path.get_matrix(), path.container
        while form is not None:
            matrix, form = matrix.multiply(form.get_matrix()), form.container
        shapes: list[list[tuple[float, float]]] = []
        for segment in (raw.FPDFPath_GetPathSegment(path, number) for number in range(count)):
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            if not shapes or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
                shapes.append([])
            shapes[-1].append(matrix.on_point(x.value, y.value))
            if raw.FPDFPathSegment_GetClose(segment):
                shapes[-1].append(shapes[-1][0])
        for shape in shapes:
            is_thin = any(max(along) - min(along) < NEAR for along in zip(*shape, strict=True))
            found += list(pairwise(shape)) if stroke.value or (fill.value and is_thin) else []
    return found


def _joined(rules: Iterable[Rule]) -> list[Rule]:
    """Many programs draw each cell's own piece of a line."""
    lines: list[list[Rule]] = []
    for rule in sorted(rules):
        if not lines or rule.at - lines[-1][0].at > NEAR:
            lines.append([])
        lines[-1].append(rule)
    joined: list[Rule] = []
    for line in lines:
        for rule in sorted(line, key=lambda each: each.start):
            if joined and joined[-1].at == line[0].at and joined[-1].passes(rule.start):
                joined[-1] = joined[-1]._replace(stop=max(rule.stop, joined[-1].stop))
            else:
                joined.append(rule._replace(at=line[0].at))
    return [rule for rule in joined if rule.stop - rule.start > 2 * NEAR]


def _borders(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    drawn = sorted({rule.at for rule in rules})
    first, last = min(rule.start for rule in crossing), max(rule.stop for rule in crossing)
    return [first] * (first < drawn[0] - 2 * NEAR) + drawn + [last] * (last > drawn[-1] + 2 * NEAR)
