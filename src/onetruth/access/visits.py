"""One read while it lasts: who reads, what there is, and within which limits."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from onetruth.access.log import Read
from onetruth.access.stage import Shelf
from onetruth.config.access import Limits
from onetruth.lake.leases import Lease

if TYPE_CHECKING:
    from onetruth.access.guards import Guard


@dataclass(frozen=True)
class Visit:
    read: Read
    """What is written here goes into the log."""
    shelf: Shelf
    guard: "Guard | None"
    limits: Limits
    lease: Lease
    warnings: list[str]
