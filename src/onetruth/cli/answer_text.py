"""An answer and its receipt, for a person."""

import itertools
import re

from rich.console import Group, RenderableType

from onetruth.access.results import QueryResult, Receipt, ReceiptAsset
from onetruth.cli.pieces import age, table, text, warning_lines
from onetruth.words import counted, some

SCREEN_ROWS = 200
_NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DOUBLE|FLOAT|BIGNUM|DECIMAL\(\d+,\d+\)")


def answer_text(result: QueryResult, whole: bool, more: str = "--format csv") -> RenderableType:
    rows = list(itertools.islice(result, None if whole else SCREEN_ROWS + 1))
    numbers = (index for index, kind in enumerate(result.types) if _NUMBER.fullmatch(kind))
    if whole or len(rows) <= SCREEN_ROWS:
        return Group(table(result.columns, rows, numbers), text((counted(len(rows), "row"), "dim")))
    hint = f"These are the first {SCREEN_ROWS} rows. For all of them: {more}"
    return Group(table(result.columns, rows[:SCREEN_ROWS], numbers), text((hint, "yellow")))


def receipt_text(receipt: Receipt) -> RenderableType:
    if receipt.released_at:
        origin = f"release {receipt.release} of {receipt.environment} ({age(receipt.released_at)})"
    else:
        origin = "nothing is published yet"
    lines = [text(("Receipt: ", "bold"), origin, f", as {receipt.user}" if receipt.user else "")]
    described = {asset.name: _described(asset) for asset in receipt.details}
    for number, name in enumerate(receipt.assets):
        lines.append(
            text(("read     " if number == 0 else " " * 9, "dim"), name, (described.get(name, ""), "dim"), indent=2)
        )
    if receipt.batches:
        batches = [f"{batch.file} (batch {batch.id})" for batch in reversed(receipt.batches)]
        lines.append(text(("from     ", "dim"), some(batches, 4), indent=2))
    if receipt.stale:
        lines.append(text((f"stale    {some(receipt.stale)}: a full run brings them up to date", "yellow"), indent=2))
    if receipt.masked:
        masks = [name if mask == "redact" else f"{name} ({mask})" for name, mask in receipt.masks.items()]
        lines.append(text(("masked   ", "dim"), some(masks), indent=2))
    if receipt.row_policies:
        lines.append(text(("rows     ", "dim"), f"only those that {some(receipt.row_policies)} shows", indent=2))
    overdue = [f"{some(receipt.overdue)}: past the freshness SLA"] if receipt.overdue else []
    lines += warning_lines((*overdue, *receipt.incidents, *receipt.warnings), indent=2)
    return Group(*lines)


def _described(asset: ReceiptAsset) -> str:
    owner = f"owner: {asset.owner}" if asset.owner else "no owner"
    return f"  tier {asset.tier}, {owner}, data {age(asset.loaded_at or asset.built_at)}"
