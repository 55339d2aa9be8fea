"""A generated dbt model, with its tests."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from onetruth.config.inheritance import Spot
from onetruth.config.meaning import Entity
from onetruth.config.ontology import Relationship, Vocabulary


@dataclass(frozen=True)
class Test:
    name: str
    kind: Literal["unique", "not_null", "relationships"]
    column: str
    blocks: bool = True
    among: tuple[str, str] | None = None
    """The model and the column that must have each value."""


@dataclass(frozen=True)
class Model:
    name: str
    query: str
    description: str
    declared: Entity | Vocabulary | Relationship
    spot: Spot
    materialized: Literal["view", "table"] = "view"
    layer: Literal["silver", "gold"] = "silver"
    tests: tuple[Test, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    """Descriptions."""

    @property
    def is_plumbing(self) -> bool:
        """It is there for other models and their tests, and not for readers."""
        return self.name.startswith("link__")

    @property
    def asset(self) -> str:
        return f"{self.layer}.{self.name}"
