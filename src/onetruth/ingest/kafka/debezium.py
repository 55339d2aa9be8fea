"""Takes the row out of a Debezium change event."""

from base64 import b64encode
from hashlib import md5
from typing import Any
from uuid import UUID

UNAVAILABLE = "__debezium_unavailable_value"
TRUNCATE = "is a TRUNCATE, which is not applied"

_BYTES = UNAVAILABLE.encode()
# In a binary column, the JSON converter writes the placeholder in Base64.
_SINGLE = (UNAVAILABLE, _BYTES, b64encode(_BYTES).decode())
_UUID = str(UUID(bytes=md5(_BYTES, usedforsecurity=False).digest(), version=3))
_PLACEHOLDERS = (
    *_SINGLE,
    *([each] for each in (*_SINGLE, _UUID)),  # in an array
    list(_BYTES),  # in an array of integers
    {UNAVAILABLE: UNAVAILABLE},  # in an hstore, as a map and as JSON
    f'{{"{UNAVAILABLE}":"{UNAVAILABLE}"}}',
)


def is_event(value: Any) -> bool:
    return isinstance(value, dict) and "op" in value and ("after" in value or "before" in value)


def change_in(event: Any, key: Any) -> tuple[str, Any]:
    """The operation, and the row that it is about. Raises ValueError, with a cause that holds no value."""
    if not isinstance(event, dict) or "op" not in event:
        raise ValueError("is not a Debezium change event")
    operation, before, after = event["op"], event.get("before"), event.get("after")
    if operation == "t":
        # It has no key, so it has no place in the order of the other partitions.
        raise ValueError(TRUNCATE)
    if operation == "d":
        # Without REPLICA IDENTITY FULL, `before` has made-up zeros and empty texts beside the key.
        row = (before if isinstance(before, dict) else {}) | (key if isinstance(key, dict) else {})
        if not row:
            raise ValueError("is a Debezium delete that names no row")
        return "delete", row
    if operation not in ("c", "r", "u") or not isinstance(after, dict):
        raise ValueError("is a Debezium event that holds no row")
    if operation != "r":  # an update of the key comes as a delete and a create
        after = {name: _available(name, value, before) for name, value in after.items()}
    return {"c": "insert", "r": "read", "u": "update"}[operation], after


def _available(name: str, value: Any, before: Any) -> Any:
    """PostgreSQL leaves an unchanged large value out of an update, and Debezium puts a placeholder there."""
    if value not in _PLACEHOLDERS:
        return value
    if isinstance(before, dict) and before.get(name) not in (None, *_PLACEHOLDERS):
        return before[name]
    raise ValueError("lacks an unchanged large value; give its table REPLICA IDENTITY FULL")
