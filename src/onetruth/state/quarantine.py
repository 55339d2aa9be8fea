"""What the checks of one version of an asset kept out of it."""

from collections.abc import Mapping

from onetruth.values import Value


class Quarantine(Value):
    checked: int
    rows: int = 0
    file: str | None = None
    """The rows, as dead letters."""
    failed: Mapping[str, int]
    """By the check's name. A row may fail several."""
    first_ids: Mapping[str, tuple[str, ...]] = {}
    marks: Mapping[int, str] = {}
    """For a source: a hash of which rows of each batch are held."""
