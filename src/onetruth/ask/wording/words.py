"""Cuts text into words. A sign that could carry meaning, such as > or %, is a word too."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

_WORD = re.compile(r"""\d{4}-\d\d(?:-\d\d)?(?!\d)|[^\W_]+(?:['’][^\W_]+)?|(?<!\w)-|[^\w\s?.,!:;'"“”‘’()-]""")

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Word:
    key: str
    """In lower case, without accents or 's."""
    start: int
    end: int
    after_comma: bool


def words_of(text: str) -> list[Word]:
    words: list[Word] = []
    for found in _WORD.finditer(text):
        plain = "".join(c for c in unicodedata.normalize("NFKD", found[0]) if not unicodedata.combining(c))
        between = text[words[-1].end if words else 0 : found.start()]
        words.append(Word(re.sub("['’]s$", "", plain.casefold()), found.start(), found.end(), "," in between))
    return words


def keys(words: Sequence[Word]) -> Phrase:
    return tuple(word.key for word in words)


def stems(words: Sequence[Word]) -> Phrase:
    return tuple(map(singular, keys(words)))


def singular(key: str) -> str:
    if len(key) > 4 and key.endswith("ies"):
        return f"{key[:-3]}y"
    if key.endswith(("sses", "uses", "xes", "ches")):
        return key[:-2].removesuffix("e")
    is_plural = len(key) > 3 and key.endswith("s") and not key.endswith(("ss", "us", "is"))
    # "warehouse" and "warehouses" must meet as "status" and "statuses" do.
    return key[:-1] if is_plural or key.endswith(("use", "che")) else key
