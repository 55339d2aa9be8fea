"""What a data diff may not show. It is posted where anyone may read it, before anyone has approved the change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from onetruth.catalog.graph import possible_inputs
from onetruth.catalog.model import Asset, Catalog, ColumnId
from onetruth.catalog.policy.rows import row_rules
from onetruth.config.access import RowPolicy
from onetruth.config.labels import MASKING


@dataclass(frozen=True)
class Secrets:
    columns: frozenset[ColumnId]
    """With the column's name in lower case."""
    assets: frozenset[str]
    """Those under a row policy."""


def secrets(earlier: Sequence[Catalog], head: Catalog, policies: Sequence[RowPolicy]) -> Secrets:
    """What any Catalog protects, and what the head makes from that: a change cannot unmask its own diff."""
    columns = {(asset, column.lower()) for base in earlier for asset, column in protected_columns(base, head)}
    return Secrets(frozenset(columns), frozenset(name for base in earlier for name in _assets(base, head, policies)))


def protected_columns(base: Catalog, head: Catalog) -> set[ColumnId]:
    before, after = base.columns_by_id(), head.columns_by_id()
    hidden = {key for side in (before, after) for key, column in side.items() if MASKING.intersection(column.tags)}
    # A source or its column is renamed by pointing another name at the same files, which no edge shows.
    if any(key in before and key not in after and _is_contracted(base.assets[key[0]]) for key in hidden):
        hidden |= {key for key in after if key not in before and _is_contracted(head.assets[key[0]])}
    headers = {header for key, header in _headers(base) if key in hidden}
    hidden |= {key for key, header in _headers(head) if header in headers}
    inputs = {}
    for key, column in after.items():
        old = before.get(key)
        approved = old and old.lifted and column.lifted and old.calculation_key == column.calculation_key
        # A payload has the tags of all its source's columns, which do not flow back to each of them.
        if not (approved or head.assets[key[0]].source):
            inputs[key] = possible_inputs(head, key, column)
    while more := {key for key, read in inputs.items() if key not in hidden and not hidden.isdisjoint(read)}:
        hidden |= more
    return hidden


def _headers(catalog: Catalog) -> set[tuple[ColumnId, tuple[str, str]]]:
    """Each source column, with the file and the header that it is read from."""
    silver = {asset.source: asset.name for asset in catalog.assets.values() if _is_contracted(asset)}
    return {
        ((silver[batch.source], name), (batch.file, header))
        for batch in catalog.batches
        for name, header in batch.headers.items()
        if batch.source in silver
    }


def _is_contracted(asset: Asset) -> bool:
    return asset.source is not None and asset.layer == "silver"


def _assets(base: Catalog, head: Catalog, policies: Iterable[RowPolicy]) -> set[str]:
    def approved(asset: Asset) -> bool:
        old = base.assets.get(asset.name)
        return old is not None and bool(asset.unfiltered) and _outline(old) == _outline(asset)

    found = {name for side in (base, head) for name in row_rules(side.assets, policies)}
    others = [asset for asset in head.assets.values() if not approved(asset)]
    while below := {asset.name for asset in others if asset.name not in found and found.intersection(asset.parents)}:
        found |= below
    return found


def _outline(asset: Asset) -> object:
    return asset.unfiltered, asset.filters, [(column.name, column.fingerprint) for column in asset.columns]
