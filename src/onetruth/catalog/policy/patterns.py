"""Which assets a name or a pattern in a decision means."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from onetruth.catalog.model import AssetProperties


def is_pattern(text: str) -> bool:
    return "*" in text


def fits(text: str, names: Iterable[str]) -> bool:
    """Whether one of `names` is meant. A name may leave its layer out."""
    wanted = text.strip().lower()
    if is_pattern(wanted):
        return any(fnmatchcase(name, wanted) for name in names)
    return any(wanted in (name, name.partition(".")[2]) for name in names)


def current_names(asset: AssetProperties) -> list[str]:
    return [asset.name, *filter(None, [asset.alias])]


def protected_as(asset: AssetProperties) -> list[str]:
    """Every name under which a protection reaches the asset. One that names a model protects all its versions."""
    unversioned = [re.sub(r"_v[^v]*$", "", asset.name)] if asset.version else []
    return [*current_names(asset), *unversioned, *map(str.lower, (*asset.previous_names, *asset.later_names))]
