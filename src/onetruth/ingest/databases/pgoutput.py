"""Decodes version 1 of pgoutput, which sends each transaction whole, in commit order, with its values as text."""

import struct
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

SPELLING = (
    "set datestyle = 'ISO, YMD'; set timezone = 'UTC'; set intervalstyle = 'iso_8601'; set extra_float_digits = 3; "
    "set bytea_output = 'hex'"
)
"""PostgreSQL spells values by the session that reads them, which no setting of the server or the role may decide."""

_EPOCH = 946_684_800_000_000
"""PostgreSQL counts microseconds from the year 2000."""
_TEXT, _NULL, _NEW = b"tnN"
_int = struct.Struct("!I").unpack_from


class Unchanged(Enum):
    """A large value that an update has left alone is not in the log."""

    VALUE = 0


Cells = list[bytes | Unchanged | None]


class Transaction(NamedTuple):
    lsn: int
    """Where its commit record starts."""
    microseconds: int
    xid: int


@dataclass(frozen=True)
class Relation:
    names: tuple[str, ...]
    types: tuple[tuple[int, int], ...]
    """Each column's type and its modifier."""
    identity: tuple[int, ...]
    """The positions of the columns that a delete gives."""


def begin(message: bytes) -> Transaction:
    lsn, microseconds, xid = struct.unpack_from("!QqI", message, 1)
    return Transaction(lsn, microseconds + _EPOCH, xid)


def end_of_commit(message: bytes) -> int:
    return int(struct.unpack_from("!Q", message, 10)[0])


def relation(message: bytes) -> Relation:
    at = message.index(0, message.index(0, 5) + 1) + 4  # past the schema, the name, the identity's kind and the count
    names: list[str] = []
    types, identity = [], []
    while at < len(message):
        end = message.index(0, at + 1)
        if message[at] & 1:
            identity.append(len(names))
        names.append(message[at + 1 : end].decode())
        types.append(struct.unpack_from("!Ii", message, end + 1))
        at = end + 9
    return Relation(tuple(names), tuple(types), tuple(identity))


def truncated(message: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f"!{_int(message, 1)[0]}I", message, 6)


def rows(message: bytes) -> tuple[Cells | None, Cells | None]:
    """The old and the new row of an insert, an update or a delete. The old one may hold nothing but its key."""
    first, at = _cells(message, 6)
    if message[5] == _NEW:
        return None, first
    return first, _cells(message, at + 1)[0] if at < len(message) else None


def _cells(message: bytes, at: int) -> tuple[Cells, int]:
    cells: Cells = []
    count, at = message[at] << 8 | message[at + 1], at + 2
    for _ in range(count):
        kind = message[at]
        if kind == _TEXT:
            start = at + 5
            at = start + _int(message, at + 1)[0]
            cells.append(message[start:at])
        else:
            cells.append(None if kind == _NULL else Unchanged.VALUE)
            at += 1
    return cells, at
