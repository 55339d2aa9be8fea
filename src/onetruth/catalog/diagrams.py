"""Lineage as Mermaid and as DOT: a graph of columns if it is about a column, and else a graph of assets."""

from dataclasses import dataclass
from typing import Literal

from onetruth.catalog.graph_values import Lineage


@dataclass(frozen=True)
class _Box:
    id: str
    label: str
    look: Literal["plain", "subject", "exposure", "metric"]


@dataclass(frozen=True)
class _Arrow:
    start: str
    end: str
    label: str = ""
    doubtful: bool = False


def to_mermaid(lineage: Lineage) -> str:
    boxes, arrows = _picture(lineage)
    shapes = {"plain": '["{}"]', "subject": '[["{}"]]', "exposure": '(["{}"])', "metric": '{{{{"{}"}}}}'}
    lines = [f"  {box.id}{shapes[box.look].format(_mermaid_text(box.label))}" for box in boxes]
    for arrow in arrows:
        label = f'|"{_mermaid_text(arrow.label)}"|' if arrow.label else ""
        lines.append(f"  {arrow.start} {'-.->' if arrow.doubtful else '-->'}{label} {arrow.end}")
    return "\n".join(["flowchart LR", *lines, ""])


def to_dot(lineage: Lineage) -> str:
    boxes, arrows = _picture(lineage)
    looks = {"plain": "", "subject": ", penwidth=2", "exposure": ", style=rounded", "metric": ", shape=hexagon"}
    lines = [f'  {box.id} [label="{_dot_text(box.label)}"{looks[box.look]}];' for box in boxes]
    for arrow in arrows:
        style = ", style=dashed" if arrow.doubtful else ""
        label = f' [label="{_dot_text(arrow.label)}"{style}]' if arrow.label else ""
        lines.append(f"  {arrow.start} -> {arrow.end}{label};")
    return "\n".join(["digraph lineage {", "  rankdir=LR;", "  node [shape=box];", *lines, "}", ""])


def _picture(lineage: Lineage) -> tuple[list[_Box], list[_Arrow]]:
    # Names are only ever labels, so nothing in one can be taken for syntax.
    names = lineage.columns if lineage.of_a_column else lineage.assets
    ids = {name: f"n{number}" for number, name in enumerate(names)}
    boxes = [_Box(ids[name], name, "subject" if name == lineage.subject else "plain") for name in names]
    arrows = []
    exposures = {} if lineage.of_a_column else {name: f"e{number}" for number, name in enumerate(lineage.exposures)}
    for number, (name, metric) in enumerate(lineage.metrics.items()):
        boxes.append(_Box(f"m{number}", name, "metric"))
        arrows += [_Arrow(ids[read], f"m{number}") for read in (*metric.assets, *metric.columns) if read in ids]
        arrows += [_Arrow(f"m{number}", exposures[each]) for each in metric.exposures if each in exposures]
    if lineage.of_a_column:
        return boxes, _column_arrows(lineage, ids) + arrows
    arrows += [
        _Arrow(ids[parent], ids[name])
        for name, asset in lineage.assets.items()
        for parent in asset.parents
        if parent in ids
    ]
    for number, (name, assets) in enumerate(lineage.exposures.items()):
        boxes.append(_Box(f"e{number}", name, "exposure"))
        arrows += [_Arrow(ids[asset], f"e{number}") for asset in assets]
    return boxes, arrows


def _column_arrows(lineage: Lineage, ids: dict[str, str]) -> list[_Arrow]:
    arrows = []
    for name, column in lineage.columns.items():
        for edge in column.edges:
            if edge.column in ids:
                label = "" if edge.kind == "copy" else edge.function or edge.kind
                arrows.append(_Arrow(ids[edge.column], ids[name], label))
        if column.status == "unknown":
            parents = lineage.assets[column.asset].parents
            others = [other for other, found in lineage.columns.items() if found.asset in parents]
            arrows += [_Arrow(ids[other], ids[name], "unknown", True) for other in others if other not in column.inputs]
    return arrows


def _mermaid_text(text: str) -> str:
    return "".join(c if c.isalnum() or c in " ._-" else f"#{ord(c)};" for c in _printable(text))


def _dot_text(text: str) -> str:
    return _printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
