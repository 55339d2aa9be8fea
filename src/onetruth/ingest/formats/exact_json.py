"""JSON that keeps every digit of its numbers, at the C parser's speed wherever a float would do the same."""

import json
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID


class _Inexact(Exception):
    pass


def _number(text: str) -> float | Decimal:
    rough = float(text)
    return rough if repr(rough) == text else Decimal(text)


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is there twice")
    return found


def _other(value: object) -> object:
    if isinstance(value, Decimal):
        raise _Inexact
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if type(value).__module__ == "numpy" and hasattr(value, "tolist") and "time" not in str(value.dtype):  # type: ignore[attr-defined]
        return value.tolist()
    raise TypeError(f"it holds a value of the type {type(value).__name__}")


def _other_or_bytes(value: object) -> object:
    return value.decode("latin-1") if isinstance(value, bytes) else _other(value)


parse = json.JSONDecoder(parse_float=_number, object_pairs_hook=_distinct).decode
_ENCODERS = [
    json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=default).encode
    for default in (_other, _other_or_bytes)
]


def dump(value: Any, with_bytes: bool = True) -> str:
    """Bytes are written one to a character, as in Avro's own JSON encoding."""
    encode = _ENCODERS[with_bytes]
    try:
        return encode(value)
    except _Inexact:
        if isinstance(value, Mapping):
            pairs = (encode({key: 0})[1:-2] + dump(part, with_bytes) for key, part in value.items())
            return "{" + ",".join(pairs) + "}"
        if not isinstance(value, Decimal):
            return "[" + ",".join(dump(item, with_bytes) for item in value) + "]"
        return format(value, "f") if value.is_finite() and abs(value.adjusted()) < 100 else str(value)
