"""Phones, emails, identifiers, dates and numbers. Each gives an empty text for a value that was made up."""

import math
import re

from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

from onetruth.mastering.standardising.words import PLACEHOLDERS, plain

_EXTENSION = re.compile(r"(?<=\d)\s*(?:(?:ext|x|#)\D{0,8}\d+|\.0)$", re.IGNORECASE)
_NOT_DIGITS = re.compile(r"[^0-9]+")
_NOBODY = {"noemail", "nomail", "noreply", "donotreply", "no", "nobody", "email", "x", *PLACEHOLDERS}
_ISO = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NO_DATES = {"00000000", "00010101", "17530101", "18991230", "18991231", "19000101", "19700101", "99991231"}
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?", re.IGNORECASE)


def phone(text: str) -> str:
    """The national number, without country code, trunk prefix or extension."""
    digits = _NOT_DIGITS.sub("", _EXTENSION.sub("", text))
    if text.lstrip("( ").startswith(("+", "00")):
        digits = digits.lstrip("0")
        size = next((n for n in (1, 2, 3) if int(digits[:n] or 0) in COUNTRY_CODE_TO_REGION_CODE), 0)
        digits = digits[size:]
    elif len(digits) == 11:
        digits = digits.removeprefix("1")
    digits = digits.lstrip("0")
    return "" if len(digits) < 5 or _is_filler(digits) else digits


def email(text: str) -> str:
    address = "".join(text.lower().split()).removeprefix("mailto:").strip("<>")
    return "" if plain(address.partition("@")[0]).replace(" ", "") in {"", *_NOBODY} else address


def identifier(text: str) -> str:
    """Without leading zeros, which a spreadsheet drops, and the `.0` that it adds."""
    code = plain(text.removesuffix(".0")).replace(" ", "").lstrip("0")
    digits = _NOT_DIGITS.sub("", code)
    return "" if _is_filler(code) or (len(digits) > 4 and set(digits) in ({"0"}, {"9"})) else code


def date(text: str) -> str:
    """Year, month and day. Of `03/04/1980` the order is not known, so comparing allows for the two being swapped."""
    if found := _ISO.match(text):
        year, month, day = found.groups()
    elif found := _YEAR_LAST.match(text):
        day, month, year = found.groups()
        day, month = (month, day) if int(month) > 12 else (day, month)
    else:
        numbers = sorted(re.findall(r"[0-9]+", text.removesuffix(".0")), key=len)
        named = [] if text.isdigit() else [n for n, name in enumerate(_MONTHS, 1) if name in text.lower()]
        if named and len(numbers) == 2:
            (day, year), month = numbers, str(named[0])
        else:
            year, month, day = "".join(reversed(numbers)), "", ""
    digits = f"{year}{month:0>2}{day:0>2}" if day else year
    return "" if digits in _NO_DATES or not digits.strip("0") else digits


def number(text: str) -> str:
    found = _NUMBER.search(re.sub(r"(?<=\d)[,' ](?=\d{3}\b)", "", text).replace(",", "."))
    return repr(value) if found and math.isfinite(value := float(found[0])) else ""


def _is_filler(code: str) -> bool:
    return (len(code) > 4 and len(set(code)) == 1) or code in ("123456789", "1234567890", "987654321", "9876543210")
