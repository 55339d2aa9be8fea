"""Finds the period that some words name. One that could mean two things, such as a month with no year, is none."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from onetruth.ask.wording.words import Phrase
from onetruth.metrics.periods import end_of, shifted, start_of

NUMBERS = dict(
    zip(
        ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
        range(1, 13),
        strict=True,
    )
)
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH = "|".join(f"{name}|{name[:3]}" for name in MONTHS) + "|sept"
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_GRAIN = "day|week|month|quarter|year"
_YEAR = r"(?:19|20|21)\d\d"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_PART = rf"(?:{_MONTH}|q[1-4]|h[12]|(?:{'|'.join(_ORDINALS)}) (?:quarter|half))"
_LONGEST = 14


@dataclass(frozen=True)
class Period:
    start: date | None
    end: date | None
    grain: str | None = None
    """Set if it is one whole period of that grain."""
    is_range: bool = False
    """Whether it was given by its two ends."""

    def __str__(self) -> str:
        if self.start == self.end:
            return f"on {self.start}"
        return " ".join(f"{word} {day}" for word, day in (("from", self.start), ("to", self.end)) if day)


def period_at(keys: Phrase, today: date) -> tuple[Period, int] | None:
    """The longest that `keys` begin with, and its number of words."""
    for length in range(min(len(keys), _LONGEST), 0, -1):
        try:
            found = _period(" ".join(keys[:length]), today)
        except (ValueError, OverflowError):  # no such day
            continue
        if found:
            return found, length
    return None


def period_before_its_year(keys: Phrase, today: date) -> tuple[Period, int] | None:
    """The first of "Q3 and Q4 2025". In "December and January 2025" it could be of the year before."""
    found = re.match(rf"({_PART}) (?:and|or|vs|versus|compared to|compared with) (.+)", " ".join(keys))
    if found and (later := period_at(tuple(found[2].split()), today)) and (start := later[0].start):
        own = _plain(f"{found[1]} {start.year}", today)
        is_same_kind = own and own.grain == later[0].grain and re.match(_PART, found[2].removeprefix("the "))
        if own and own.start and is_same_kind and (own.start < start or own.start - timedelta(days=1) == later[0].end):
            return own, len(found[1].split())
    return None


def _period(text: str, today: date) -> Period | None:
    if whole := _plain(text.removeprefix("over "), today):
        return whole
    for opening, closing in _ends(text):
        last = _plain(closing, today)
        if last and last.start and re.fullmatch(f"(?:the )?{_PART}", opening):
            opening = f"{opening} {last.start.year}"
        first = _plain(opening, today)
        if first and last and first.start and last.start and first.start <= last.start:
            return Period(first.start, last.end, is_range=True)
    text = re.sub("^(until|up to) the end of |^(since) the (?:start|beginning) of ", r"\1\2 ", text)
    bounded = re.fullmatch(r"(since|after|before|until|up to) (.+)|from (.+) onwards?", text)
    if not (bounded and (edge := _plain(bounded[2] or bounded[3], today)) and edge.start and edge.end):
        return None
    day = timedelta(days=1)
    sides = {"after": Period(edge.end + day, None), "before": Period(None, edge.start - day)}
    if bounded[1] in ("since", None):
        return Period(edge.start, None)
    return sides.get(bounded[1], Period(None, edge.end))


def _ends(text: str) -> Iterator[tuple[str, str]]:
    if found := re.fullmatch(r"between (.+) and (.+)|(?:from )?(.+) (?:to|through|until|-|–) (.+)", text):
        yield found[1] or found[3], found[2] or found[4]


def _plain(text: str, today: date) -> Period | None:
    text = text.removeprefix("the ")
    return next((make(found, today) for pattern, make in _FORMS if (found := re.fullmatch(pattern, text))), None)


def _whole(day: date, grain: str) -> Period:
    return Period(start_of(day, grain), end_of(day, grain), None if grain == "half" else grain)


def _part_of_year(found: re.Match[str], today: date) -> Period:
    year = {"last year": today.year - 1, "this year": today.year}.get(found["year"]) or int(found["year"])
    first, _, second = found["part"].partition(" ")
    if second or re.fullmatch(r"[qh]\d", first):
        grain = second or {"q": "quarter", "h": "half"}[first[0]]
        number = _ORDINALS[first] if second else int(first[1])
        return _whole(date(year, (number - 1) * (3 if grain == "quarter" else 6) + 1, 1), grain)
    return _whole(date(year, _month(first), 1), "month")


def _month(name: str) -> int:
    return next(number for number, month in enumerate(MONTHS, 1) if month.startswith(name))


def _named_day(found: re.Match[str], _: date) -> Period:
    return _whole(date(int(found["year"]), _month(found["month"]), int(found["day"])), "day")


def _several(found: re.Match[str], today: date) -> Period:
    """Whole periods, so not the one that is still running."""
    count, grain = NUMBERS.get(found[1]) or int(found[1]), found[2]
    return Period(shifted(today, grain, -count), start_of(today, grain) - timedelta(days=1))


def _to_date(found: re.Match[str], today: date) -> Period:
    grain = next(name for name in _GRAIN.split("|") if name.startswith(found[1] or found[2] or found[3]))
    return Period(start_of(today, grain), today)


_FORMS: tuple[tuple[str, Callable[[re.Match[str], date], Period]], ...] = (
    (rf"(?:(?:calendar |full )?year |calendar )?({_YEAR})", lambda found, _: _whole(date(int(found[1]), 1, 1), "year")),
    (rf"{_YEAR}-\d\d", lambda found, _: _whole(date.fromisoformat(f"{found[0]}-01"), "month")),
    (rf"{_YEAR}-\d\d-\d\d", lambda found, _: _whole(date.fromisoformat(found[0]), "day")),
    (rf"(?P<part>{_PART}) (?:of )?(?P<year>{_YEAR}|last year|this year)", _part_of_year),
    (rf"(?P<year>{_YEAR}) (?P<part>q[1-4]|h[12])", _part_of_year),
    (rf"{_DAY} (?:of )?(?P<month>{_MONTH}) (?P<year>{_YEAR})", _named_day),
    (rf"(?P<month>{_MONTH}) {_DAY} (?P<year>{_YEAR})", _named_day),
    ("today", lambda _, today: _whole(today, "day")),
    ("yesterday", lambda _, today: _whole(shifted(today, "day", -1), "day")),
    (rf"(?:this|current) ({_GRAIN})", lambda found, today: _whole(today, found[1])),
    (rf"(?:last|previous) ({_GRAIN})", lambda found, today: _whole(shifted(today, found[1], -1), found[1])),
    (rf"(?:last|past|previous) ([1-9]\d{{0,3}}|{'|'.join(NUMBERS)}) ({_GRAIN})s?", _several),
    (rf"({_GRAIN}) to date|([wmqy])td|(?:so far this ({_GRAIN}))", _to_date),
)
