"""Tells how one list of columns differs from another, and how much that matters."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

SEVERITIES = ("info", "warning", "error", "critical")
Kind = Literal["added", "renamed", "widened", "dropped", "retyped"]
Schema = Mapping[str, str]
"""Each column's type, in order."""

_SEVERITY: dict[Kind, int] = {"added": 0, "renamed": 0, "widened": 0, "dropped": 1, "retyped": 2}
_BITS = {"TINYINT": 8, "SMALLINT": 16, "INTEGER": 32, "BIGINT": 64, "HUGEINT": 128}
_EXACT_IN = {"FLOAT": 2**24, "DOUBLE": 2**53}
_WIDER = {"FLOAT": ("DOUBLE",), "DATE": ("TIMESTAMP",), "TIMESTAMP_S": ("TIMESTAMP_MS", "TIMESTAMP")}


@dataclass(frozen=True)
class Change:
    kind: Kind
    column: str | None
    """None where it is the whole asset that has gone."""
    previous_name: str | None = None
    old_type: str | None = None
    new_type: str | None = None

    def severity(self, is_consumed: bool) -> str:
        return SEVERITIES[_SEVERITY[self.kind] + is_consumed]


def changes(old: Schema, new: Schema, is_same: Callable[[str, str], bool]) -> Iterator[Change]:
    """`is_same` says whether a column that has gone is one that has come, under another name."""
    gone = [name for name in old if name not in new]
    for name, kind in new.items():
        before = name if name in old else next((other for other in gone if is_same(other, name)), None)
        if before is None:
            yield Change("added", name, new_type=kind)
            continue
        if before != name:
            gone.remove(before)
            yield Change("renamed", name, before, old[before], kind)
        if old[before] != kind:
            yield Change("widened" if widens(old[before], kind) else "retyped", name, None, old[before], kind)
    yield from (Change("dropped", name, old_type=old[name]) for name in gone)


def widens(old: str, new: str) -> bool:
    """Whether every value of the type `old` is a value of `new` too, and of the same sort."""
    old, new = old.upper(), new.upper()
    if old.endswith("[]") and new.endswith("[]"):
        return widens(old[:-2], new[:-2])
    before, after = _span(old), _span(new)
    if before and after:
        return after[0] <= before[0] and before[1] <= after[1] and before[2] <= after[2]
    if before and new in _EXACT_IN:
        return not before[2] and before[1] <= _EXACT_IN[new]
    return new in _WIDER.get(old, ()) or (old.startswith("ENUM") and new == "VARCHAR")


def _span(kind: str) -> tuple[int, int, int] | None:
    """An exact number's lowest and highest whole value, and its decimal places."""
    if found := re.fullmatch(r"DECIMAL\((\d+), ?(\d+)\)", kind):
        highest = 10 ** (int(found[1]) - int(found[2])) - 1
        return -highest, highest, int(found[2])
    if kind in _BITS:
        return -(2 ** (_BITS[kind] - 1)), 2 ** (_BITS[kind] - 1) - 1, 0
    return (0, 2 ** _BITS[kind[1:]] - 1, 0) if kind[:1] == "U" and kind[1:] in _BITS else None
