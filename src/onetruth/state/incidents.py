"""The incidents that are open, and the closed ones of which someone is still to be told."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from onetruth.state.database import State
from onetruth.state.documents import Documents
from onetruth.values import Value

Kind = Literal["blocked", "check", "freshness", "anomaly", "drift", "lag", "watch", "gap", "slot", "config"]
Status = Literal["open", "closed"]


class Incident(Value):
    id: int
    kind: Kind
    asset: str | None
    status: Status = "open"
    severity: str
    tier: int
    """The highest of the asset's own and those of what it affects."""
    owner: str | None
    findings: tuple[str, ...]
    """They leave the project, so none holds a value of a column, or a statistic of one."""
    affected: tuple[str, ...]
    """Assets, metrics and exposures."""
    opened_at: datetime
    closed_at: datetime | None = None
    told: Mapping[str, Status] = {}
    """What each channel last heard."""


def incidents(state: State) -> Documents[Incident]:
    return Documents(state, "incident", Incident)
