"""Splits the lines of a CSV file into rows, one at a time, with the true line of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from onetruth.errors import Refusal
from onetruth.ingest.formats.header import Row
from onetruth.ingest.formats.limits import MAX_RECORD
from onetruth.ingest.formats.text import BAD_BYTE, NOT_UTF8

_QUOTE_HINT = "set read.quote to none if quotes are plain text here, or read.escape to backslash"
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class Dialect:
    delimiter: str | None
    """None for a list with one column."""
    quote: str | None = '"'
    backslash: bool = False
    padded: bool = False
    """Whether the spaces around cells only lay the file out."""
    multiline: bool = False
    damaged: bool = False
    fields: int | None = None
    """The cells in a row. While that is unknown, a quote left open is a fault of its row and refuses nothing."""

    def rows(self, lines: Iterator[tuple[int, str]]) -> Iterator[Row]:
        delimiter, quote, padded, damaged = self.delimiter, self.quote, self.padded, self.damaged
        for number, line in lines:
            text = line.rstrip("\r\n")
            if quote and quote in text:
                row = self._quoted_row(number, line, lines)
            else:
                cells = text.split(delimiter) if delimiter else [text]
                row = Row(number, [cell.strip(" ") for cell in cells] if padded else cells, text, not padded)
            if damaged and BAD_BYTE in row.text:
                row = row._replace(text=row.text.replace(BAD_BYTE, ""), fault=NOT_UTF8)
            yield row

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
        """For one cell; for a line that ends inside quotes; and for a further line that does not close them."""
        q, d = self.quote, re.escape(self.delimiter or "\n")
        space = "" if self.delimiter == " " else " *+"
        inside = rf"(?:[^{q}\\]++|\\.|{q}{q})*+" if self.backslash else f"(?:[^{q}]++|{q}{q})*+"
        cell = f"(?:{space}{q}({inside}){q}{space}|(?!{space}{q})([^{d}]*+)){d}"
        # The last branch takes what is left of a row that does not split.
        patterns = (f"{cell}|(.+)", f"(?:{cell})*+{space}{q}{inside}", inside)
        one, opens, stays_open = (re.compile(pattern, re.DOTALL) for pattern in patterns)
        return one, opens, stays_open

    def _quoted_row(self, number: int, line: str, lines: Iterator[tuple[int, str]]) -> Row:
        text = line.rstrip("\r\n")
        if (cells := self._split(text)) is not None:
            return Row(number, cells, text)
        _, opens, stays_open = self._patterns
        if not opens.fullmatch(line):
            return Row(number, [text], text, fault=f"has text after a closing quote; {_QUOTE_HINT}")
        parts, size = [line], len(line)
        for _, line in lines:
            parts.append(line)
            size += len(line)
            if size > MAX_RECORD:
                raise self._left_open(number, f"does not close within the limit of {MAX_RECORD:,} characters")
            if not (stays_open.fullmatch(line) or opens.fullmatch(f"{self.quote}{line}")):
                break
        text = "".join(parts).rstrip("\r\n")
        cells = self._split(text)
        parts = [part for part in parts if part.strip()]
        if self.fields is not None and len(parts) > 1:
            if cells is None:
                raise self._left_open(number, "is never properly closed")
            if not self.multiline and self._look_like_rows(parts, len(cells)):
                raise self._left_open(
                    number, "takes in lines that look like rows (if they are one cell, set read.multiline to true)"
                )
        if cells is None:
            return Row(number, [text], text, fault="has a quote that is never closed")
        return Row(number, cells, text)

    def _split(self, text: str) -> list[str] | None:
        found = self._patterns[0].findall(text + (self.delimiter or "\n"))
        if found[-1][2]:
            return None
        quote = str(self.quote)
        if self.backslash:
            escape = re.compile(rf"\\([\\{quote}])|{quote}({quote})")
            return [escape.sub(r"\1\2", quoted) or bare.strip(" " * self.padded) for quoted, bare, _ in found]
        if self.padded:
            return [quoted.replace(quote * 2, quote) or bare.strip(" ") for quoted, bare, _ in found]
        return [bare or quoted.replace(quote * 2, quote) for quoted, bare, _ in found]

    def _look_like_rows(self, lines: list[str], cells: int) -> bool:
        """Whether two stray quotes, each in a row of its own, have paired up."""
        if not self.delimiter or not self.fields or self.fields < 2:
            return False
        whole = [line.count(self.delimiter) + 1 == self.fields for line in lines]
        if cells != self.fields:
            return any(whole[1:])
        starts = {_DIGITS.sub("0", line.partition(self.delimiter)[0]) for line in lines}
        return all(whole) and ((len(lines) > 2 and self.fields > 2) or (len(starts) == 1 and "0" in starts.pop()))

    def _left_open(self, line: int, how: str) -> Refusal:
        return Refusal(
            f"has an unclosed quote, which would swallow later rows: the one on line {line:,} {how}. "
            f"Correct the file, or {_QUOTE_HINT}."
        )
