"""Holds a workload's queries to its budget."""

from onetruth.config.access import Workload
from onetruth.config.settings import Settings
from onetruth.lake import spending
from onetruth.lake.store import Lake


def require_budget(lake: Lake, settings: Settings, workload: Workload) -> list[str]:
    """Called before a query. Gives warnings for its receipt, or refuses."""
    return spending.require_budget(lake, settings.rates, workload)


def charge(lake: Lake, settings: Settings, workload: Workload, seconds: float) -> None:
    """Called after a query, whatever its outcome."""
    spending.charge(lake, workload, seconds)
