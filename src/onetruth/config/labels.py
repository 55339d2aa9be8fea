"""The three separate labels of data: how refined, how much it matters, and how sensitive."""

from typing import Annotated, Literal

from pydantic import Field

Layer = Literal["bronze", "silver", "gold"]
Tier = Annotated[int, Field(ge=1, le=3)]
Tag = Literal["public", "internal", "confidential", "pii_direct", "pii_indirect", "licensed"]

MASKING: frozenset[Tag] = frozenset({"confidential", "pii_direct", "pii_indirect", "licensed"})
"""The tags that mask a column."""
