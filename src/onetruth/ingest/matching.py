"""Finds each column of a contract among the columns of a file."""

import difflib
from collections.abc import Sequence

from onetruth.config.sources import ContractColumn
from onetruth.engines.duckdb.loading.rules import Place
from onetruth.errors import Refusal
from onetruth.ingest.formats.header import is_figure
from onetruth.ingest.formats.layout import Layout
from onetruth.ingest.formats.names import Headers, snake_case


def locate(layout: Layout, columns: Sequence[ContractColumn]) -> list[Place]:
    """Where each column is. One that the file lacks has an empty place."""
    headers = Headers(column.header for column in layout.columns)
    if layout.is_json:
        return [_json_place(layout, headers, column) for column in columns]
    by_order = not layout.headed and not all(column.position for column in columns)
    if by_order and len(layout.columns) > len(columns):
        raise Refusal(
            f"has no header and {len(layout.columns)} columns, but the contract has {len(columns)}. "
            "Give each of the contract's columns its position."
        )
    places = []
    for order, column in enumerate(columns, 1):
        position = column.position or (order if by_order else None)
        found = [position - 1][: position <= len(layout.columns)] if position else headers.matching(column)
        if len(found) > 1:
            numbers = " and ".join(str(index + 1) for index in found)
            raise Refusal(
                f'the header has "{column.header or column.name}" more than once, as columns {numbers}, so it is '
                f'ambiguous which to read. Rename one in the file, or set position on the column "{column.name}".'
            )
        places.append(_table_place(layout, found[0]) if found else Place())
    return places


def _table_place(layout: Layout, index: int) -> Place:
    found = layout.columns[index]
    return Place(found.name, typed=found.typed, sheet_position=index if layout.format == "xlsx" else None)


def _json_place(layout: Layout, headers: Headers, column: ContractColumn) -> Place:
    found, inner = headers.matching(column), list[str]()
    if column.header and "." in column.header and all(layout.columns[n].header != column.header for n in found):
        outer, *keys = column.header.split(".")
        if holders := headers.find(outer, exact_first=True):
            found, inner = holders, keys
    return Place(paths=tuple((layout.columns[index].header, *inner) for index in found))


def missing(layout: Layout, absent: Sequence[ContractColumn], used: Sequence[Place]) -> Refusal:
    names = ", ".join(f'"{column.header or column.name}"' for column in absent[:10])
    what = f"{'key' if layout.is_json else 'column'}{'s' * (len(absent) > 1)}"
    cause = f"no record has the {what} {names}" if layout.is_json else f"is missing the {what} {names}"
    taken = {place.column for place in used} | {path[0] for place in used for path in place.paths}
    spare = {snake_case(c.header): c.header for c in layout.columns if not taken & {c.name, c.header}}
    if not any(taken) and not layout.is_json and not layout.is_typed:
        headless = any(map(is_figure, spare.values()))
        advice = "If it has no header, set read.header_row to 0" if headless else "Check that it is the right file"
        return Refusal(f"{cause}: its header has none of the contract's. {advice}, or check read.delimiter.")
    nearest = difflib.get_close_matches(snake_case(absent[0].header or absent[0].name), spare, n=1)
    guess = f' Is it "{spare[nearest[0]]}"?' if nearest else ""
    return Refusal(f"{cause}.{guess} If the file calls it something else, set header; if it may be absent, optional.")
