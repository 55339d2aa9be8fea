"""Text as plain words, and the values that stand for no value."""

import re
from collections.abc import Mapping

from anyascii import anyascii

_PLAIN = bytes(code if chr(code).isalnum() and code < 128 else 32 for code in range(256)).lower()
_INITIALS = re.compile(r"\b[a-z](?: [a-z]\b)+")

PLACEHOLDERS = frozenset(
    {
        *("n a", "na", "nan", "nil", "none", "null", "blank", "empty", "missing", "undefined", "unspecified"),
        *("unknown", "unk", "not known", "not available", "not applicable", "not provided", "not given", "not set"),
        *("not specified", "not stated", "no data", "no name", "noname", "no address", "no fixed address", "no phone"),
        *("no email", "tba", "tbc", "tbd", "todo", "pending", "test", "dummy", "placeholder", "redacted", "withheld"),
        *("unbekannt", "inconnu", "desconocido", "onbekend", "xx", "xxx", "xxxx", "xxxxx", "zzz", "asdf"),
    }
)


def plain(text: str) -> str:
    """Lower-case ASCII letters and digits, with one space between words."""
    if not text.isascii():
        text = anyascii(text)
    return b" ".join(text.encode().replace(b"&", b" and ").translate(_PLAIN, b"'").split()).decode()


def join_initials(words: str) -> str:
    """`n v philips` gives `nv philips`."""
    return _INITIALS.sub(lambda found: found[0].replace(" ", ""), words)


def shortened(words: str, short: Mapping[str, str]) -> str:
    return " ".join(filter(None, [short.get(word, word) for word in words.split()]))


def spellings(listing: str) -> dict[str, str]:
    """`st=street,str rd=road` gives each long spelling with its short one."""
    entries = (entry.split("=") for entry in listing.split())
    return {long: short for short, longs in entries for long in longs.split(",")}
