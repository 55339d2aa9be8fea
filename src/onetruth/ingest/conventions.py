"""Settles, from a whole batch, whether 1.234 has a decimal point and whether 03/04/2025 has its day first.

A value that reads only one way is a witness. A lone witness among many doubtful values may be a typing mistake,
so it settles nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from onetruth.config.sources import DATES, NUMBERS
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.loading.rules import Rule
from onetruth.engines.duckdb.loading.survey import count_votes
from onetruth.ingest.formats.layout import Layout


@dataclass(frozen=True)
class Votes:
    first: int = 0
    """Witnesses for a decimal point, or for the day first."""
    second: int = 0
    doubtful: int = 0

    def winner(self) -> bool | None:
        """Whether the first reading holds, if the witnesses settle it."""
        most, fewest = max(self.first, self.second), min(self.first, self.second)
        clear = most >= fewest * (3 if fewest == 1 else 20)
        enough = most * (100 if most >= 3 else 10) >= self.doubtful
        return self.first > self.second if most > fewest and (not self.doubtful or (clear and enough)) else None

    def with_others(self, everyone: "Votes") -> "Votes":
        """The witnesses of every such column, against this one's doubtful values."""
        return Votes(everyone.first, everyone.second, max(self.doubtful, 1))

    def allows(self, first: bool | None) -> bool:
        return first is not None and (self.first >= self.second if first else self.second >= self.first)


@dataclass(frozen=True)
class Doubt:
    """Why a column cannot be read without a setting."""

    cause: str
    advice: str


def is_written_by_program(layout: Layout) -> bool:
    """Whether 1.234 has a decimal point unless the file shows otherwise. Decimal commas come with other delimiters."""
    return layout.delimiter == "," or layout.is_json or layout.is_typed


def settle(database: Database, bronze: str, layout: Layout, rules: Sequence[Rule]) -> list[Rule | Doubt]:
    settled: list[Rule | Doubt] = list(rules)
    for types, decide in ((NUMBERS, _settle_mark), (DATES, _settle_order)):
        open_rules = {
            index: rule
            for index, rule in enumerate(rules)
            if rule.kind.name in types and not (rule.column.decimal_separator or rule.column.date_format)
        }
        if any(rule.careful for rule in open_rules.values()):
            counts = count_votes(database, bronze, list(open_rules.values()))
            everyone = Votes(sum(found[0] for found in counts), sum(found[1] for found in counts))
            for (index, rule), found in zip(open_rules.items(), counts, strict=True):
                settled[index] = decide(rule, found, everyone, layout)
    return settled


def _settle_mark(rule: Rule, counts: Sequence[int], everyone: Votes, layout: Layout) -> Rule | Doubt:
    own, (with_comma, round_thousands, line) = Votes(*counts[:3]), counts[3:]
    if own == Votes():
        return rule
    usual = is_written_by_program(layout)
    point = None
    for votes in (own, own.with_others(everyone)):
        # To read 1.234 as a thousand in such a file takes more witnesses than there are doubtful values.
        too_few = usual and own.doubtful and votes.winner() is False and votes.second <= max(own.doubtful, 1)
        if point is None and own.allows(votes.winner()) and not too_few:
            point = votes.winner()
    if point is None and usual and (everyone.second * 20 <= own.doubtful + everyone.first or not own.doubtful):
        # As a whole number, 1,234 can only be a thousand, but 1,000 may be one.
        is_whole = rule.kind.name not in ("float", "double") and not rule.kind.scale
        point = True if not with_comma or (is_whole and round_thousands * 2 < with_comma) else None
    if point is None:
        cause = "mixes decimal points and decimal commas" if own.first and own.second else _unsettled(line, _NUMBER)
        return Doubt(cause, 'Set decimal_separator to "." or ","')
    return replace(rule, mark="." if point else ",", careful=rule.careful or not point)


def _settle_order(rule: Rule, counts: Sequence[int], everyone: Votes, layout: Layout) -> Rule | Doubt:
    own, (short_years, filled, line) = Votes(*counts[:3]), counts[3:]
    if short_years * 2 > filled:
        cause = "has two-digit years, which leave the century and the order open"
        return Doubt(cause, 'Set date_format to a pattern such as "%d/%m/%y" or "%d-%b-%y"')
    if own == Votes():
        return rule
    day_first = own.winner()
    if day_first is None and not (own.first and own.second):
        day_first = own.with_others(everyone).winner()
    if not own.allows(day_first):
        cause = "mixes day-first and month-first dates" if own.first and own.second else _unsettled(line, _DATE)
        return Doubt(cause, "Set date_format to day-first or month-first")
    return replace(rule, day_first=day_first)


_NUMBER = "numbers whose separator may mark decimals or thousands"
_DATE = "dates that read both day-first and month-first"


def _unsettled(line: int, what: str) -> str:
    return f"has {what}, as on line {line:,}, and too little in the file to settle it"
