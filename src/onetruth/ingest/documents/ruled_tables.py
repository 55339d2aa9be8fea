"""Reads a PDF's tables by their drawn lines. xberg goes by the gaps in the text, and misses or tears many of them."""

import math
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, product
from typing import Any, NamedTuple

from onetruth.ingest.documents.elements import Block, Box, letters_of, table_text
from onetruth.ingest.documents.rules import Grid, Rule, grids_on

Place = tuple[int, int]
"""A row, counted from the top, and a column."""
# Where the cells are longer on average, the lines are frames around a page's text.
_LONGEST_CELLS = 200
_FIGURE = re.compile(r"[^\w]*\d[\d\W]*")


class _Sign(NamedTuple):
    text: str
    """With the space or the end of a line that comes before it."""
    x: float
    y: float
    is_upright: bool


def ruled_tables(page: Any, number: int) -> list[Block]:
    grids = [grid for grid in grids_on(page) if all(len(borders) > 2 for borders in grid.borders())]
    signs = list(_signs(page)) if grids else []
    return [table for grid in grids if (table := _table(grid, signs, number))]


def with_tables(blocks: list[Block], tables: Sequence[Block]) -> list[Block]:
    """Each table takes the place of the blocks that lie in it, and whose text it holds. So no text is lost."""
    for table in tables:
        held = Counter(letters_of(table.text))
        near = [block for block in blocks if _overlap(block.box, table.box) > 0.5]
        inside = [block for block in near if Counter(letters_of(block.text)) <= held] or _worded_as(table, blocks)
        rivals = [block for block in blocks if block.kind == "table" and _overlap(table.box, block.box) > 0.5]
        # With a line only under its header, a table is all one row by its lines.
        is_one_row = table.text.count("\n") < 3
        if inside and not any(block not in inside or (is_one_row and block.text.count("\n") >= 3) for block in rivals):
            gone = set(map(id, inside[1:]))  # an equal block may stand elsewhere on the page
            blocks = [table if block is inside[0] else block for block in blocks if id(block) not in gone]
    return blocks


def _worded_as(table: Block, blocks: list[Block]) -> list[Block]:
    """xberg gives some pages' text with no places. There, the table is the long run of blocks that have its words."""
    held = letters_of(table.text)

    def fits(block: Block) -> bool:
        return block.box is None and all(letters_of(word) in held for word in block.text.split())

    runs = (list(run) for is_fit, run in groupby(blocks, fits) if is_fit)
    return next((run for run in runs if sum(len(letters_of(each.text)) for each in run) > len(held) / 2), [])


def _overlap(box: Box | None, other: Box | None) -> float:
    """The share of `box` that lies in `other`."""
    if not (box and other):
        return 0
    width, height = (min(box[side + 2], other[side + 2]) - max(box[side], other[side]) for side in (0, 1))
    return max(width, 0) * max(height, 0) / max((box[2] - box[0]) * (box[3] - box[1]), 1)


def _signs(page: Any) -> Iterator[_Sign]:
    from pypdfium2 import raw

    text, before = page.get_textpage(), ""
    for index in range(text.count_chars()):
        sign = chr(raw.FPDFText_GetUnicode(text, index))
        if sign.isspace():
            before = "\n" if sign in "\r\n" or before == "\n" else " "
        else:
            left, bottom, right, top = text.get_charbox(index, loose=True)
            is_upright = math.cos(raw.FPDFText_GetCharAngle(text, index)) > 0.9
            # PDFium gives a hyphen at the end of a line as this.
            yield _Sign(before + sign.replace("\x02", "-"), (left + right) / 2, (bottom + top) / 2, is_upright)
            before = ""


def _table(grid: Grid, signs: Sequence[_Sign], page: int) -> Block | None:
    xs, ys = grid.borders()
    inside = [sign for sign in signs if xs[0] < sign.x < xs[-1] and ys[0] < sign.y < ys[-1]]
    cells = _cells(grid, xs, ys[::-1])
    if cells is None or sum(sign.is_upright for sign in inside) <= len(inside) / 2:
        return None
    texts: dict[Place, str] = defaultdict(str)
    last = None
    for sign in inside:
        cell = cells[len(ys) - 1 - bisect(ys, sign.y), bisect(xs, sign.x) - 1]
        texts[cell] += sign.text if cell == last else f"\n{sign.text.strip()}"
        last = cell
    # A chart's grid is mostly empty.
    if len(texts) < max(4, len(set(cells.values())) / 4) or len(inside) > _LONGEST_CELLS * len(texts):
        return None
    rows = []
    for row in range(len(ys) - 1):
        places = [cells[row, column] for column in range(len(xs) - 1)]
        # A cell that spans several places is in each, unless it is a caption across the whole row.
        lines = _lines([texts.get(place, "").strip() for place in (places if len({*places}) > 1 else places[:1])])
        if lines is None:
            return None
        rows += lines
    return Block("table", table_text(rows), page, box=(xs[0], ys[0], xs[-1], ys[-1]))


def _cells(grid: Grid, xs: list[float], ys: list[float]) -> dict[Place, Place] | None:
    """For each place, the first of its cell. None unless each cell is a rectangle, as in no diagram."""

    def is_drawn(rules: list[Rule], at: float, between: tuple[float, float]) -> bool:
        return any(rule.at == at and rule.start < sum(between) / 2 < rule.stop for rule in rules)

    cells: dict[Place, Place] = {}
    for (row, height), (column, width) in product(enumerate(pairwise(ys)), enumerate(pairwise(xs))):
        left = cells[row, column - 1] if column and not is_drawn(grid.down, width[0], height) else None
        above = cells[row - 1, column] if row and not is_drawn(grid.across, height[0], width) else None
        if left and above and left != above:
            return None
        cells[row, column] = left or above or (row, column)
    return cells


def _lines(row: list[str]) -> list[list[str]] | None:
    """Figures one under another are rows with no line between them. None if the other cells do not pair up."""
    cells = [cell.split("\n") for cell in row]
    stacked = {len(lines) for lines in cells if len(lines) > 1 and all(map(_FIGURE.fullmatch, lines))}
    if not stacked:
        return [row]
    count = max(stacked)
    if any(len(lines) != count and (len(lines) > 1 or (count > 2 and lines[0])) for lines in cells):
        return None
    if sum(len(lines) == count for lines in cells) < 2:  # one long figure, wrapped
        return [row]
    # A lone line beside two may belong to either. Then they stay one row, which says no more than the page does.
    if any(len(lines) == 1 and lines[0] for lines in cells):
        return [[" / ".join(lines) for lines in cells]]
    return [[lines[place % len(lines)] for lines in cells] for place in range(count)]
