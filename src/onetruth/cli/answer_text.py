"""An answer and its receipt, for a person."""

import itertools
import re

from rich.console import Group, RenderableType

from onetruth.access.results import QueryResult, Receipt
from onetruth.cli.pieces import age, some, table, text
from onetruth.failures import counted

SCREEN_ROWS = 200
_NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DOUBLE|FLOAT|BIGNUM|DECIMAL\(\d+,\d+\)")


def answer_text(result: QueryResult, whole: bool) -> RenderableType:
    rows = list(itertools.islice(result, None if whole else SCREEN_ROWS + 1))
    numbers = (index for index, kind in enumerate(result.types) if _NUMBER.fullmatch(kind))
    if whole or len(rows) <= SCREEN_ROWS:
        return Group(table(result.columns, rows, numbers), text((counted(len(rows), "row"), "dim")))
    more = f"These are the first {SCREEN_ROWS} rows. For all of them: --format csv"
    return Group(table(result.columns, rows[:SCREEN_ROWS], numbers), text((more, "yellow")))


def receipt_text(receipt: Receipt) -> RenderableType:
    if receipt.released_at:
        origin = f"release {receipt.release} of {receipt.environment} ({age(receipt.released_at)})"
    else:
        origin = "nothing is published yet"
    lines = [text(("Receipt: ", "bold"), origin)]
    if receipt.assets:
        lines.append(text(("read     ", "dim"), some(receipt.assets, 12), indent=2))
    if receipt.batches:
        batches = [f"{batch.file} (batch {batch.id})" for batch in reversed(receipt.batches)]
        lines.append(text(("from     ", "dim"), some(batches, 4), indent=2))
    if receipt.stale:
        lines.append(text((f"stale    {some(receipt.stale)}: a full run brings them up to date", "yellow"), indent=2))
    return Group(*lines)
