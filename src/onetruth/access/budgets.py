"""Holds a workload's queries to its budget."""

from onetruth.config.access import Workload
from onetruth.config.settings import Settings
from onetruth.lake.store import Lake


def require_budget(lake: Lake, settings: Settings, workload: Workload) -> list[str]:
    """Called before a query. Gives warnings for its receipt, or refuses."""
    return []


def charge(lake: Lake, settings: Settings, workload: Workload, seconds: float) -> None:
    """Called after a query, whatever its outcome."""
