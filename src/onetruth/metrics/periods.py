"""Days, weeks, months, quarters and years of the calendar. A week starts on Monday, as it does in DuckDB."""

from datetime import date, timedelta

_MONTHS = {"month": 1, "quarter": 3, "half": 6, "year": 12}
_DAYS = {"day": 1, "week": 7}


def start_of(day: date, grain: str) -> date:
    if grain in _DAYS:
        return day - timedelta(days=day.weekday() % _DAYS[grain])
    return date(day.year, day.month - (day.month - 1) % _MONTHS[grain], 1)


def shifted(day: date, grain: str, count: int) -> date:
    """The start of the period that is `count` after that of `day`."""
    first = start_of(day, grain)
    if grain in _DAYS:
        return first + timedelta(days=count * _DAYS[grain])
    year, month = divmod(first.year * 12 + first.month - 1 + count * _MONTHS[grain], 12)
    return date(year, month + 1, 1)


def end_of(day: date, grain: str) -> date:
    return shifted(day, grain, 1) - timedelta(days=1)
