"""Where each row policy applies: on the assets that it names, and on everything made from them."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from onetruth.catalog.model import Asset, CatalogColumn
from onetruth.catalog.policy.patterns import fits, is_pattern, protected_as
from onetruth.config.access import RowPolicy


@dataclass(frozen=True)
class RowRule:
    policy: RowPolicy
    origin: str
    """The asset that the policy names, which is this one or upstream of it."""
    columns: tuple[str, ...]
    """Each must hold one of the user's values. With none, the asset cannot be filtered, and so is denied."""


def row_rules(assets: Mapping[str, Asset], policies: Iterable[RowPolicy]) -> dict[str, list[RowRule]]:
    rules: dict[str, list[RowRule]] = defaultdict(list)
    for policy in policies:
        for name, rule in _Reach(assets, policy).rules().items():
            rules[name].append(rule)
    return dict(rules)


class _Reach:
    def __init__(self, assets: Mapping[str, Asset], policy: RowPolicy) -> None:
        self._assets, self._policy = assets, policy
        self._children: dict[str, list[str]] = defaultdict(list)
        for asset in assets.values():
            for parent in asset.parents:
                self._children[parent].append(asset.name)
        self._rules: dict[str, RowRule] = {}

    def rules(self) -> dict[str, RowRule]:
        for asset in filter(self._is_named, self._assets.values()):
            own = (column.name for column in asset.columns if self._policy.column.lower() in column.known_as)
            self._rules[asset.name] = RowRule(self._policy, asset.name, tuple(own))
        named = set(self._rules)
        below = self._descendants()
        # Every column starts as a possible copy, and is ruled out until nothing changes. That also ends on a cycle.
        changed = True
        while changed:
            changed = False
            for name in below:
                rule = self._rules[name]
                copies = tuple(
                    c.name for c in self._assets[name].columns if c.name in rule.columns and self._is_copy(name, c)
                )
                if copies != rule.columns:
                    self._rules[name], changed = RowRule(self._policy, rule.origin, copies), True
        for name in named:
            self._deny_raw(self._assets[name])
        return self._rules

    def _is_named(self, asset: Asset) -> bool:
        naming = [text for text in self._policy.assets if fits(text, protected_as(asset))]
        return any(not is_pattern(text) for text in naming) or (bool(naming) and not self._is_waived(asset))

    def _is_waived(self, asset: Asset) -> bool:
        return any(waiver.policy.lower() == self._policy.name.lower() for waiver in asset.unfiltered)

    def _descendants(self) -> list[str]:
        found: list[str] = []
        waiting = deque(self._rules)
        while waiting:
            parent = waiting.popleft()
            for child in (self._assets[name] for name in self._children[parent] if name not in self._rules):
                if not self._is_waived(child):
                    columns = tuple(column.name for column in child.columns)
                    self._rules[child.name] = RowRule(self._policy, self._rules[parent].origin, columns)
                    found.append(child.name)
                    waiting.append(child.name)
        return found

    def _is_copy(self, asset: str, column: CatalogColumn) -> bool:
        """A union may add rows of assets that the policy does not reach, and those are filtered as well."""
        edges = [edge for edge in column.edges if edge.origin[0] != asset]
        governed = [edge.origin for edge in edges if edge.origin[0] in self._rules]
        unchanged = column.status == "derived" and not column.partly_constant and {e.kind for e in edges} == {"copy"}
        parents = [parent for parent in self._assets[asset].parents if parent in self._rules]
        # Rows of a parent that cannot be filtered do not become safe by being joined to one that can.
        return (
            unchanged
            and bool(governed)
            and all(name in self._rules[parent].columns for parent, name in governed)
            and all(self._rules[parent].columns for parent in parents)
        )

    def _deny_raw(self, asset: Asset) -> None:
        """Bronze holds the same rows as its source's Silver table, untyped, and the rejected ones besides."""
        for raw in (self._assets[name] for name in asset.parents if asset.source and name in self._assets):
            if raw.source == asset.source and raw.name not in self._rules and not self._is_waived(raw):
                self._rules[raw.name] = RowRule(self._policy, asset.name, ())
