"""Writes a sheet's numbers as text. A date is a number too, and only its format tells."""

import math
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal

_BUILT_IN = {
    **dict.fromkeys((*range(14, 18), *range(27, 32), 36, *range(50, 55), 57, 58, *range(71, 75), 81), "d"),
    **dict.fromkeys((*range(18, 22), *range(32, 36), 45, 47, 55, 56, 75, 76, 78, 80), "h"),
    **{22: "d h", 77: "d h", 46: "[h]", 79: "[h]"},
}
_DECORATION = re.compile(r'"[^"]*"|\\.|[_*].|\[(?!h+\]|m+\]|s+\])[^\]]*\]|general|e[-+]')
_DAY = 86_400_000


def plain_number(stored: str) -> str:
    """The shortest text for the stored number: 19.99 is stored as 19.989999999999998, and 415 may be 415.0."""
    if stored.isascii() and stored.isdigit():
        return stored.lstrip("0") or "0"
    number = float(stored)
    if not math.isfinite(number):
        raise ValueError(stored)
    text = repr(number)
    if abs(number) >= 1e15:
        # Excel keeps 15 digits. The exponent shows that the rest are not known.
        return stored if re.fullmatch(r"-[1-9][0-9]*", stored) else f"{Decimal(text).normalize():E}"
    return f"{Decimal(text):f}" if "e" in text else text.removesuffix(".0")


def writer_for(number_format: str | int, from_1904: bool) -> Callable[[str], str | None] | None:
    """What writes a number in this format, unless that is `plain_number`. It gives None where the format fails."""
    code = _BUILT_IN.get(number_format, "") if isinstance(number_format, int) else number_format
    if re.fullmatch("00+", code):
        return lambda number: number.zfill(len(code)) if number.isdigit() else None
    code = _DECORATION.sub("", code.lower()).partition(";")[0]
    has_time = bool(re.search("[hs]", code))
    if "[" in code:
        return _duration
    if re.search("[dy]", code) or ("m" in code and not has_time):
        return lambda number: _moment(number, from_1904, has_time)
    if has_time:
        return lambda number: _duration(number) if float(number) < 1 else _moment(number, from_1904, True)
    return None


def _duration(number: str) -> str | None:
    if not 0 <= float(number) < 1e7:
        return None
    seconds, milliseconds = divmod(round(float(number) * _DAY), 1000)
    fraction = f".{milliseconds:03}" if milliseconds else ""
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"


def _moment(number: str, from_1904: bool, has_time: bool) -> str | None:
    days = float(number)
    # Excel counts a 29 February 1900 that never was, and shows day 0 as 0 January.
    if not (0 if from_1904 else 1) <= days < 2_958_466 or (not from_1904 and 60 <= days < 61):
        return _duration(number) if has_time and days < 1 else None
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if days < 60 else 30)
    try:
        text = (start + timedelta(milliseconds=round(days * _DAY))).isoformat(" ")
    except OverflowError:
        return None
    return text if has_time else text.removesuffix(" 00:00:00")
