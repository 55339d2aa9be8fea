"""Why a column has each of its tags."""

from onetruth.catalog.labels.flow import path_of
from onetruth.catalog.labels.labelling import Labelling
from onetruth.catalog.labels.marks import LICENSE, labels_of, named, written
from onetruth.catalog.model import Asset, CatalogColumn, full_name
from onetruth.config.labels import Tag
from onetruth.values import Value


class TagReason(Value):
    tag: Tag
    cause: str
    """What was decided at the start of the path."""
    path: tuple[str, ...]
    """The columns that the tag came through. An asset stands for all its columns, where lineage cannot tell which."""


def reasons(labelling: Labelling, asset: Asset, column: CatalogColumn) -> tuple[TagReason, ...]:
    return tuple(_reason(labelling, asset, column, tag) for tag in column.tags)


def _reason(labelling: Labelling, asset: Asset, column: CatalogColumn, tag: Tag) -> TagReason:
    holder = (asset.name, column.name)
    if tag not in labelling.held[holder]:
        rule = next((rule for rule in labelling.raised(asset, column) if rule.tag == tag), None)
        cause = f"{' and '.join(rule.attributes)} meet here ({rule.name})" if rule else "it had the tag in a release"
        return TagReason(tag=tag, cause=cause, path=(full_name(holder),))
    path = path_of(labelling.decided if tag in labelling.decided[holder] else labelling.held, holder, tag)
    steps = tuple(step if isinstance(step, str) else full_name(step) for step in path)
    if isinstance(path[0], str):
        return TagReason(tag=tag, cause="a column that has left the contract had it", path=steps)
    origin = next(each for each in labelling.catalog.assets[path[0][0]].columns if each.name == path[0][1])
    return TagReason(tag=tag, cause=_cause(labelling, origin, tag), path=steps)


def _cause(labelling: Labelling, origin: CatalogColumn, tag: Tag) -> str:
    if tag == "licensed" and (licenses := named(labelling.implied(written(origin)), LICENSE)):
        return f"under the licence {', '.join(licenses)}"
    if tag in labelling.implied(labels_of(attributes=[origin.attribute])):
        return f"mapped to {origin.attribute}"
    return "tagged directly" if tag in origin.sensitivity else "it holds rows that were made under the tag"
