"""The base of the immutable values that cross package lines and are stored as JSON."""

import hashlib
import json

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    # Validators are built on first use, so that a command pays only for the values it touches.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def digest(*parts: object) -> str:
    """A stable hash of values, mappings, sequences, sets and scalars."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_plain).encode()).hexdigest()[:32]


def _plain(part: object) -> object:
    if isinstance(part, BaseModel):
        # Without defaults, a field added in a later version leaves every stored hash as it was.
        return part.model_dump(mode="json", exclude_defaults=True)
    return sorted(part) if isinstance(part, set | frozenset) else str(part)
