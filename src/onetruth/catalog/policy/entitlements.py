"""Which entitlements a reader must hold for an asset: those of every source that it is made from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from onetruth.catalog.model import Asset
from onetruth.config.sources import Source


def entitlements_needed(assets: Mapping[str, Asset], sources: Iterable[Source]) -> dict[str, frozenset[str]]:
    """By asset, and by source. One that has left the governance files keeps what it was published with."""
    own = {asset.name: asset.entitlements for asset in assets.values() if asset.entitlements}
    own |= {name: each.entitlements for each in sources for name in (each.name, each.bronze, each.silver)}
    children: dict[str, list[str]] = defaultdict(list)
    for asset in assets.values():
        for parent in asset.parents:
            children[parent].append(asset.name)
    needed: dict[str, set[str]] = defaultdict(set)
    waiting = [(name, entitlement.lower()) for name, listed in own.items() for entitlement in listed]
    while waiting:
        name, entitlement = waiting.pop()
        if entitlement not in needed[name]:
            needed[name].add(entitlement)
            waiting += [(child, entitlement) for child in children[name]]
    return {name: frozenset(found) for name, found in needed.items()}
