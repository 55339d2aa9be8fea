"""Finds a CSV file's delimiter and header from its first rows."""

import itertools
import re
from collections import Counter
from dataclasses import dataclass, replace

from onetruth.errors import Refusal
from onetruth.ingest.formats.dialect import Dialect
from onetruth.ingest.formats.header import Head, Row, find_head, no_header, sample
from onetruth.ingest.formats.layout import Reading
from onetruth.ingest.formats.text import Text

_DELIMITERS = (",", ";", "\t", "|")
_SEP_LINE = re.compile(r'"?sep=([^\w\r\n"])"?[,;\t]*(?:\r|\n|$)', re.IGNORECASE)


@dataclass(frozen=True)
class Sniffed:
    dialect: Dialect
    head: Head
    skipped: int
    """The lines before the first row of data."""


def sniff(text: Text, reading: Reading, tabs_first: bool) -> Sniffed:
    options = reading.options
    announced = _SEP_LINE.match(text.start())
    skipped = 1 if announced else 0
    given = announced[1] if announced else options.delimiter or ("\t" if options.format == "tsv" else None)
    quote = None if options.quote == "none" else options.quote
    base = Dialect(None, quote, options.escape == "backslash", multiline=options.multiline, damaged=text.damaged)

    def attempt(delimiter: str | None) -> Sniffed | None:
        dialect = replace(base, delimiter=delimiter)
        rows = sample(dialect.rows(itertools.islice(text.lines(), skipped, None)), options.header_row)
        head = find_head(rows, reading.expected, options.header_row)
        if head is None:
            return None
        return Sniffed(replace(dialect, fields=_fields(head), padded=_is_padded(head)), head, skipped)

    tried = [found for delimiter in ([given] if given else [None, *_DELIMITERS]) if (found := attempt(delimiter))]
    if not tried:
        raise no_header(options.header_row)
    best = tried[0] if given else _best(tried, tabs_first)
    if header := best.head.header:
        if header.fault:
            raise Refusal(f"its header, on line {header.line:,}, {header.fault}. Check read.delimiter.")
        return replace(best, skipped=header.line + len(re.findall(r"\r\n?|\n", header.text)))
    return best


def _best(tried: list[Sniffed], tabs_first: bool) -> Sniffed:
    def score(found: Sniffed) -> tuple[int, float, bool, int]:
        delimiter = found.dialect.delimiter
        return found.head.fit, _agreement(found), tabs_first and delimiter == "\t", found.dialect.fields or 0

    best, *others = sorted(tried, key=score, reverse=True)
    # With no header, a list of decimal commas and a table of two columns look alike, and so do their rivals.
    for other in others:
        compared = 3 if best.head.header is None and not best.head.fit else 4
        if _agreement(best) > 0.5 and score(other)[:compared] == score(best)[:compared]:
            raise Refusal(
                f"its delimiter is ambiguous: {best.dialect.delimiter!r} and {other.dialect.delimiter!r} "
                "split it equally well. Set read.delimiter."
            )
    return best


def _agreement(found: Sniffed) -> float:
    """The share of the rows that split as the header does. A list, which needs no delimiter, scores a half."""
    head, fields = found.head, found.dialect.fields
    if found.dialect.delimiter is None:
        return 0.5
    if fields is None or fields < 2 or (head.header and head.header.fault):
        return 0
    agreeing = sum(len(row.cells) == fields and not row.fault for row in head.below)
    if head.header and not head.above:
        # The first line splits, so this is no list, however ragged its rows are.
        return 0.51 + 0.49 * (agreeing + 1) / (len(head.below) + 1)
    return (agreeing + bool(head.header)) / (len(head.below) + bool(head.header)) if agreeing else 0


def _fields(head: Head) -> int:
    """The cells in a row. Either the header or the rows may end in separators that the other lacks."""
    header = head.header
    if header is None:
        return Counter(len(row.cells) for row in head.below).most_common(1)[0][0] if head.below else 1
    named, written = header.extent, len(header.cells)
    counts = Counter(len(row.cells) for row in head.below if len(row.cells) >= named and row.extent <= written)
    # One row with a cell too many may hold an unquoted separator, so only a habit of most rows counts.
    usual = [count for count, rows in counts.items() if rows * 2 > len(head.below) and (rows > 1 or count < written)]
    return usual[0] if usual else written


def _is_padded(head: Head) -> bool:
    def spaced(row: Row) -> bool:
        return all(cell.startswith(" ") or not cell or f' "{cell[0]}' in row.text for cell in row.cells[1:])

    rows = [head.header, *head.below] if head.header else list(head.below)
    return bool(rows) and rows[0].extent > 1 and spaced(rows[0]) and 2 * sum(map(spaced, rows)) > len(rows)
