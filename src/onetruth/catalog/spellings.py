"""The names by which a check may mean an asset, before there is a Catalog to look them up in."""

from collections import defaultdict
from collections.abc import Mapping


def spellings(aliases: Mapping[str, str | None]) -> dict[str, str]:
    """Each asset's name and alias, those without their layer where that is clear, and a source's own name."""
    full = {spelling: name for name, alias in aliases.items() for spelling in (name, alias) if spelling}
    bare = defaultdict(set)
    for spelling, name in full.items():
        layer, _, own = spelling.partition(".")
        bare[own].add(name)
        if layer == "silver" and "__" in own:
            bare[own.replace("__", ".", 1)].add(name)
    return {spelling: min(names) for spelling, names in bare.items() if len(names) == 1} | full
