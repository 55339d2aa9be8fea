"""Lays entities and their relationships out on an ellipse, for a template to draw."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from onetruth.config.ontology import Relationship

_HEIGHT, _LETTER = 34, 8


@dataclass(frozen=True)
class Box:
    name: str
    x: float
    y: float
    """Of its middle."""
    width: float
    height: float = _HEIGHT

    def edge_towards(self, x: float, y: float) -> tuple[float, float]:
        across, down = x - self.x, y - self.y
        reach = max(abs(across) / (self.width / 2 + 4), abs(down) / (self.height / 2 + 4), 1)
        return round(self.x + across / reach, 1), round(self.y + down / reach, 1)


@dataclass(frozen=True)
class Arrow:
    relationship: Relationship
    path: str
    x: float
    y: float
    """Of its label."""


@dataclass(frozen=True)
class Diagram:
    width: int
    height: int
    boxes: Sequence[Box]
    arrows: Sequence[Arrow]


def diagram_of(relationships: Sequence[Relationship]) -> Diagram:
    names = _in_order(relationships)
    across, down = max(230, 52 * len(names)), max(90, 26 * len(names)) * (len(names) > 2)
    width, height = 2 * across + 260, 2 * down + 150
    boxes = {}
    for number, name in enumerate(names):
        angle = math.pi + 2 * math.pi * number / len(names)
        x, y = width / 2 + across * math.cos(angle) * (len(names) > 1), height / 2 + 26 + down * math.sin(angle)
        boxes[name] = Box(name, round(x), round(y), _LETTER * len(name) + 28)
    earlier, arrows = Counter[frozenset[str]](), []
    for each in relationships:
        ends = frozenset((each.subject, each.object))
        arrows.append(_arrow(each, boxes[each.subject], boxes[each.object], earlier[ends]))
        earlier[ends] += 1
    return Diagram(width, height, list(boxes.values()), arrows)


def _in_order(relationships: Sequence[Relationship]) -> list[str]:
    """Depth first, so that neighbours stand side by side and few lines cross."""
    order: dict[str, None] = {}
    waiting = [each.subject for each in reversed(relationships)]
    while waiting:
        if (name := waiting.pop()) not in order:
            order[name] = None
            ends = ((each.subject, each.object) for each in reversed(relationships))
            waiting += [other for pair in ends if name in pair for other in pair]
    return list(order)


def _arrow(relationship: Relationship, start: Box, end: Box, earlier: int) -> Arrow:
    """`earlier` is how many arrows these two have between them already."""
    if start is end:
        top, rise = start.y - start.height / 2, 52 + 26 * earlier
        path = (
            f"M{start.x - 16},{top} C{start.x - 48},{top - rise} {start.x + 48},{top - rise} {start.x + 16},{top - 4}"
        )
        return Arrow(relationship, path, start.x, top - rise * 0.75 - 6)
    across, down = end.x - start.x, end.y - start.y
    bend = 56 * ((earlier + 1) // 2) * (-1) ** earlier * (1 if start.name < end.name else -1) / math.hypot(across, down)
    x, y = round((start.x + end.x) / 2 - down * bend, 1), round((start.y + end.y) / 2 + across * bend, 1)
    (x1, y1), (x2, y2) = start.edge_towards(x, y), end.edge_towards(x, y)
    return Arrow(relationship, f"M{x1},{y1} Q{x},{y} {x2},{y2}", (x1 + 2 * x + x2) / 4, (y1 + 2 * y + y2) / 4 + 4)
