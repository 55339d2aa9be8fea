"""Turns headers into column names, and finds the header that a contract's column means."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from onetruth.config.sources import ContractColumn

_MAX_NAME = 120
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LATIN_ACCENTS = re.compile(r"(?<=[A-Za-z])[\u0300-\u036f]+")
_SPACING = re.compile(r"(?<=[^_])[\s_.-]+")


def snake_case(header: str) -> str:
    # A share is another thing than an amount, so % is the one symbol that stays in the name.
    text = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", header)).replace("%", " pct ")
    text = unicodedata.normalize("NFC", _WORD_START.sub(" ", text).casefold())
    return "_".join("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split())


def bronze_names(headers: Sequence[str], known: Iterable[str] = ()) -> list[str]:
    """A distinct name for each header. Another spelling of a known column gets that column's name."""
    held = set(known)
    respelt = {name.replace("_", ""): name for name in sorted(held) if not name.startswith("_")}
    wanted = []
    for position, header in enumerate(headers, 1):
        name = snake_case(header)[:_MAX_NAME] or f"unnamed_{position}"
        name = f"column_{name}" if name[0].isdigit() else name
        wanted.append(name if name in held else respelt.get(name.replace("_", ""), name))
    reserved = set(wanted)
    names: dict[str, None] = {}
    for name in wanted:
        spares = (f"{name}_{number}" for number in itertools.count(2))
        if name in names:
            name = next(spare for spare in spares if spare not in names and spare not in reserved)
        names[name] = None
    return list(names)


class Headers:
    """Looks headers up whatever their case and spacing, and failing that, their accents and punctuation."""

    def __init__(self, headers: Iterable[str]) -> None:
        self._positions: dict[tuple[int, str], list[int]] = defaultdict(list)
        for position, header in enumerate(headers):
            for spelling in _spellings(header):
                self._positions[spelling].append(position)

    def find(self, header: str, exact_first: bool) -> list[int]:
        spellings = _spellings(header)[0 if exact_first else 1 :]
        return next((self._positions[s] for s in spellings if s[1] and s in self._positions), [])

    def matching(self, column: ContractColumn) -> list[int]:
        return self.find(column.header or column.name, exact_first=column.header is not None)

    def read_by(self, columns: Iterable[ContractColumn]) -> set[int]:
        """The positions of the JSON keys that the columns read, or read inside."""
        return {at for c in columns for at in self.matching(c) or self.find((c.header or "").partition(".")[0], True)}

    def fit(self, columns: Iterable[ContractColumn]) -> int:
        """How many of the columns are here. `a.b` counts where `a` is, since JSON may hold `b` inside it."""
        return sum(bool(self.matching(c) or self.find((c.header or "").partition(".")[0], True)) for c in columns)


def _spellings(header: str) -> list[tuple[int, str]]:
    header = header[:1000]
    folded = unicodedata.normalize("NFKC", header).replace("\ufeff", "").strip().casefold()
    return list(enumerate((header, _SPACING.sub("", folded), snake_case(header).replace("_", ""))))
