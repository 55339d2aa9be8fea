"""Who can see what, for a person."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from onetruth.catalog.policy.explaining import ColumnAccess, ShownRows, UserAccess
from onetruth.cli.catalog_lines import facts, indented, line, reason_line, tags_of
from onetruth.words import counted

_COLOURS = {"clear": "green", "masked": "yellow", "nothing": "dim"}


def access_text(found: UserAccess | ColumnAccess) -> RenderableType:
    return Group(*(_of_user(found) if isinstance(found, UserAccess) else _of_column(found)))


def _of_user(found: UserAccess) -> Iterator[RenderableType]:
    limits = [f"{name}: {value}" for name, value in found.limits if value]
    yield line((found.user, "bold"))
    yield from facts([("Roles", found.roles or "none"), ("May unmask", found.unmask), ("Limits", limits)])
    yield Text()
    for asset in found.assets:
        yield line((asset.asset, "bold"), (asset.granted_by, "dim"))
        if asset.denied:
            yield indented(line((f"denied: {asset.denied}.", "red")), 2)
        yield from (indented(line(_rows(rows)), 2) for rows in asset.rows)
        for mask, cause in dict.fromkeys((column.mask, column.cause) for column in asset.masked):
            names = ", ".join(column.name for column in asset.masked if (column.mask, column.cause) == (mask, cause))
            yield indented(line((f"masked ({mask})", "yellow"), names, (cause, "dim")), 2)
    yield line((f"No grant for {counted(len(found.not_granted), 'other table')}.", "dim"))


def _of_column(found: ColumnAccess) -> Iterator[RenderableType]:
    yield line((found.column, "bold"), tags_of(found.tags))
    yield from (indented(reason_line(reason), 2) for reason in found.reasons)
    yield Text()
    for viewer in found.users:
        sees = f"masked ({viewer.mask})" if viewer.mask else viewer.sees
        yield line((viewer.user, "bold"), (sees, _COLOURS[viewer.sees]), (viewer.why, "dim"))
        yield from (indented(line(_rows(rows)), 2) for rows in viewer.rows)
    yield line(("The operator sees everything.", "dim"))


def _rows(rows: ShownRows) -> str:
    if not rows.values:
        return f"no rows: the user lacks the attribute that {rows.policy} asks for"
    return f"only rows where {' and '.join(rows.columns)} is {' or '.join(rows.values)} ({rows.policy})"
