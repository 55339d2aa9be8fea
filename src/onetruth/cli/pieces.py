"""The pieces that results are printed with. A user's text is never read as markup."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from onetruth.cli.terminal import printable
from onetruth.words import time_since


def text(*pieces: str | tuple[str, str], indent: int = 0) -> Text:
    """Joins pieces of text, each with an optional style."""
    margin = " " * indent
    styled = (piece if isinstance(piece, tuple) else (piece, "") for piece in pieces)
    return Text.assemble(margin, *((printable(part).replace("\n", f"\n{margin}"), style) for part, style in styled))


def warning_lines(warnings: Iterable[str], indent: int = 0) -> list[Text]:
    return [text((f"! {warning}", "yellow"), indent=indent) for warning in warnings]


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], right: Iterable[int] = ()) -> RenderableType:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    numbers = set(right)
    for index, name in enumerate(columns):
        # Folded, because a number that is cut short looks like another number.
        grid.add_column(text(name), justify="right" if index in numbers else "left", overflow="fold")
    for row in rows:
        grid.add_row(*map(_cell, row))
    return grid


def age(moment: datetime) -> str:
    return f"{time_since(moment)} old"


def when(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S}Z"


def _cell(value: object) -> Text:
    if value is None:
        return text(("NULL", "dim"))
    return text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
