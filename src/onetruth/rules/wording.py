"""Lists in a finding's message."""

from collections.abc import Iterable


def listed(names: Iterable[str], most: int | None = None) -> str:
    """ "a, b and c". With `most`, the rest are counted: the finding's causes have them all."""
    every = list(names)
    if most and len(every) > most:
        every = [*every[:most], f"{len(every) - most:,} more"]
    return " and ".join(filter(None, (", ".join(every[:-1]), *every[-1:])))
