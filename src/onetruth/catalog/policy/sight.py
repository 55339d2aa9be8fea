"""What one reader sees of each asset, and why."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from onetruth.catalog.labels.marks import labels_of
from onetruth.catalog.model import Asset, AssetProperties, Catalog, CatalogColumn, ColumnId
from onetruth.catalog.policy.entitlements import entitlements_needed
from onetruth.catalog.policy.roles import Grant, Reader
from onetruth.catalog.policy.rows import RowRule, row_rules
from onetruth.config.access import Mask, MaskKind
from onetruth.config.governance import Decisions
from onetruth.config.labels import MASKING, Tag


@dataclass(frozen=True)
class Hidden:
    mask: MaskKind
    cause: str
    has_lapsed: bool = False
    """Its licence has ended, which changes an answer with no edit and no run."""


@dataclass(frozen=True)
class RowFilter:
    policy: str
    columns: tuple[str, ...]
    values: tuple[str, ...]


@dataclass(frozen=True)
class Sight:
    grant: Grant | None
    denied: str | None = None
    """Why the asset cannot be read at all."""
    hidden: Mapping[str, Hidden] = field(default_factory=dict)
    filters: tuple[RowFilter, ...] = ()


class Policy:
    def __init__(self, catalog: Catalog, decisions: Decisions, today: date, newest: Catalog | None = None) -> None:
        """`newest` is the project's newest Catalog, if `catalog` is an older one."""
        self.catalog, self.decisions = catalog, decisions
        self._ended = {terms.name: terms.expires for terms in decisions.licenses if terms.has_ended(today)}
        self._rows = row_rules(catalog.assets, decisions.row_policies)
        self._entitlements = entitlements_needed(catalog.assets, decisions.sources)
        self._newest_rows = row_rules(newest.assets, decisions.row_policies) if newest else {}

    def row_rules(self, name: str) -> Sequence[RowRule]:
        """Those along the release's own lineage, and those that reach the asset only as the project is now."""
        asset, own = self.catalog.assets[name], self._rows.get(name, [])
        later = self._newest_rows.get(asset.later_names[0] if asset.later_names else name, ())
        return own + [
            RowRule(rule.policy, rule.origin, _earlier_columns(asset, rule.columns))
            for rule in later
            if all(rule.policy != other.policy for other in own)
        ]

    def sight(self, reader: Reader, name: str) -> Sight:
        """Of a name that is no asset, such as an observation table, it tells only whether it is granted."""
        asset = self.catalog.assets.get(name)
        grant = reader.grant(asset or AssetProperties(name=name, kind="source"))
        if grant is None:
            return Sight(None, f"no role of {reader.name} may read it")
        return self.beyond_grant(reader, name, grant) if asset else Sight(grant, self.unentitled(reader, name))

    def unentitled(self, reader: Reader, name: str) -> str | None:
        """What the reader lacks for an asset, or for a source."""
        lacking = self._entitlements.get(name, frozenset()).difference(map(str.lower, reader.entitlements))
        return f"it needs the entitlement {' and '.join(sorted(lacking))}" if lacking else None

    def expired(self, name: str) -> dict[str, Hidden]:
        """The columns whose licence has ended."""
        return {column.name: found for column in self.catalog.assets[name].columns if (found := self._expired(column))}

    def beyond_grant(self, reader: Reader, name: str, grant: Grant | None = None) -> Sight:
        asset = self.catalog.assets[name]
        if cause := self.unentitled(reader, name):
            return Sight(grant, cause)
        rules = [rule for rule in self.row_rules(name) if not reader.has_any(rule.policy.exempt)]
        if unfit := next((rule for rule in rules if not rule.columns), None):
            return Sight(grant, _unfilterable(name, unfit))
        # With every mask lifted, nothing would be left of a policy that now names the asset by another name.
        lost = reader.unmask >= MASKING and not rules and all(column.forgotten for column in asset.columns)
        if lost and asset.columns and not all(reader.has_any(each.exempt) for each in self.decisions.row_policies):
            return Sight(grant, "the project no longer has it, so its row policies cannot be told")
        filters = tuple(
            RowFilter(rule.policy.name, rule.columns, reader.attributes.get(rule.policy.attribute.lower(), ()))
            for rule in rules
        )
        hidden = {column.name: found for column in asset.columns if (found := self._hidden(reader, name, column))}
        return Sight(grant, None, hidden, filters)

    def _expired(self, column: CatalogColumn) -> Hidden | None:
        ended = next((name for name in column.licenses if name in self._ended), None)
        if ended is None:
            return None
        return Hidden("redact", f"the licence {ended} ended on {self._ended[ended]}", has_lapsed=True)

    def hiding(self, reader: Reader) -> set[str]:
        """The labels that mask a column for the reader."""
        return labels_of(MASKING - reader.unmask, licenses=self._ended)

    def _hidden(self, reader: Reader, asset: str, column: CatalogColumn) -> Hidden | None:
        if expired := self._expired(column):
            return expired
        if column.forgotten and not reader.unmask >= MASKING:
            return Hidden("redact", "the project no longer has it, so its tags cannot be told")
        if not (tags := sorted(MASKING.intersection(column.tags) - reader.unmask)):
            return None
        masks = {_most_specific(reader, self.masks_of(asset, column, tag)) for tag in tags}
        return Hidden(masks.pop() if len(masks) == 1 else "redact", f"it is {' and '.join(tags)}")

    def masks_of(self, asset: str, column: CatalogColumn, tag: Tag) -> list[Mask]:
        """Those that fit the column, for whichever reader, each with what it may show of it."""
        return [
            mask if self._may_show(mask, asset, column) else mask.model_copy(update={"show": "redact"})
            for mask in self.decisions.masks
            if mask.tag == tag and (not mask.attributes or _holds_only(column, set(map(str.lower, mask.attributes))))
        ]

    def _may_show(self, mask: Mask, asset: str, column: CatalogColumn) -> bool:
        if mask.show == "year" and not re.search("DATE|TIMESTAMP", (column.type or "DATE").upper()):
            return False
        # The last four of a calculated value, such as a reversed one, could be any part of the original.
        return mask.show not in ("last_four", "year") or self._is_verbatim((asset, column.name), mask.tag, set())

    def _is_verbatim(self, name: ColumnId, tag: Tag, seen: set[ColumnId]) -> bool:
        """Whether it is the very column that was classified, or an unchanged copy of it."""
        asset = self.catalog.assets.get(name[0])
        column = next((each for each in asset.columns if each.name == name[1]), None) if asset else None
        if column is None or column.status == "unknown":
            return False
        if column.attribute or tag in column.sensitivity or name in seen:
            return True
        seen.add(name)
        return bool(column.edges) and all(
            edge.kind == "copy" and self._is_verbatim(edge.origin, tag, seen) for edge in column.edges
        )


def _most_specific(reader: Reader, masks: Sequence[Mask]) -> MaskKind:
    """Where equally specific ones disagree, nothing is shown."""
    fitting = [mask for mask in masks if not mask.roles or reader.has_any(mask.roles)]
    shown = {mask.show for mask in fitting if mask.rank == max(other.rank for other in fitting)}
    return shown.pop() if len(shown) == 1 else "redact"


def _holds_only(column: CatalogColumn, attributes: set[str]) -> bool:
    return column.attribute in attributes or (bool(column.attributes) and attributes >= set(column.attributes))


def _earlier_columns(asset: Asset, later: Sequence[str]) -> tuple[str, ...]:
    return tuple(column.name for column in asset.columns if column.known_as & set(map(str.lower, later)))


def _unfilterable(name: str, rule: RowRule) -> str:
    policy = rule.policy
    if rule.origin == name:
        return f'the row policy {policy.name} needs its column "{policy.column}", which it lacks'
    return (
        f"it holds rows of {rule.origin}, and has no unchanged copy of the column that the row policy {policy.name} "
        "filters by. Its owner can add one, name it in the policy, or record under unfiltered why it is safe"
    )
