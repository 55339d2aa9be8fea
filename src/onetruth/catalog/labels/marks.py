"""A label is a tag, or stands for an attribute or a licence, so that all three flow as one."""

from collections.abc import Iterable

from onetruth.catalog.model import AssetProperties, CatalogColumn

ATTRIBUTE, LICENSE = "attribute:", "license:"


def labels_of(
    tags: Iterable[str] = (), attributes: Iterable[str | None] = (), licenses: Iterable[str] = ()
) -> set[str]:
    return {*tags, *(ATTRIBUTE + name for name in attributes if name), *(LICENSE + name for name in licenses)}


def named(labels: Iterable[str], kind: str) -> tuple[str, ...]:
    return tuple(sorted(label.removeprefix(kind) for label in labels if label.startswith(kind)))


def with_labels(column: CatalogColumn, more: Iterable[str]) -> CatalogColumn:
    labels = in_effect(column).union(more)
    tags = tuple(sorted(label for label in labels if ":" not in label))
    return column.model_copy(
        update={"tags": tags, "attributes": named(labels, ATTRIBUTE), "licenses": named(labels, LICENSE)}
    )


def written(column: CatalogColumn) -> set[str]:
    """What has been decided for this very column."""
    return labels_of(column.sensitivity, [column.attribute], column.covered_by)


def lasting(asset: AssetProperties, column: CatalogColumn) -> set[str]:
    """The labels that rows made under them take along, into another release or further downstream."""
    # Bronze is labelled anew from Silver. A payload's labels would reach every column that is made from it.
    if asset.source and asset.layer == "bronze":
        return written(column) | set(column.kept)
    return in_effect(column) - set(column.raised)


def in_effect(column: CatalogColumn) -> set[str]:
    return labels_of(column.tags, column.attributes, column.licenses)
