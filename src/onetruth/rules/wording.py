"""Lists in a finding's message."""

from collections.abc import Iterable


def listed(names: Iterable[str], most: int | None = None) -> str:
    """ "a, b and c". With `most`, the rest are counted: the finding's causes have them all."""
    every = list(names)
    if most and len(every) > most:
        every = [*every[:most], f"{len(every) - most:,} more"]
    return " and ".join(filter(None, (", ".join(every[:-1]), *every[-1:])))


NOT_COMPILED = "so its SQL is not checked"


def for_anyone(notice: str) -> str:
    """Without dbt's own words on a model that does not compile, since a macro's failed query may quote a value."""
    before, found, _ = notice.partition(f"{NOT_COMPILED}: ")
    return f"{before}{NOT_COMPILED}. For the cause, run: onetruth check" if found else notice
