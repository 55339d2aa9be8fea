"""dbt's semantic layer as a Catalog keeps it: what MetricFlow needs, with assets in place of dbt's relations."""

from collections.abc import Mapping
from typing import Any

from onetruth.values import Value

Definition = Mapping[str, Any]
"""As dbt's manifest has it. MetricFlow owns its shape."""


class SemanticTable(Value):
    asset: str
    definition: Definition


class Semantics(Value):
    metrics: tuple[Definition, ...] = ()
    models: tuple[SemanticTable, ...] = ()
    spines: tuple[SemanticTable, ...] = ()
    """The calendars that metrics over time are joined to."""
