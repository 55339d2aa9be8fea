"""Whether what the Catalog says is complete and still true."""

import re
from collections.abc import Iterator
from datetime import date

from onetruth.catalog.model import Asset
from onetruth.config.inheritance import origin_of
from onetruth.errors import ConfigError
from onetruth.rules.book import Rule
from onetruth.rules.checks.layers import NUMBER
from onetruth.rules.evidence import Evidence, Fault
from onetruth.rules.wording import listed

_FAMILIES = {
    "text": re.compile(r"n?(var)?char|text|string|uuid", re.I),
    "number": NUMBER,
    "time": re.compile(r"timestamp|datetime", re.I),
    "boolean": re.compile(r"bool|bit\b", re.I),
    "any": re.compile(""),
}


def key_not_implemented(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    mapped = {column.attribute for asset in evidence.assets() for column in asset.columns}
    for entity in evidence.catalog.entities:
        key = (attribute for attribute in map(entity.attribute, entity.key) if attribute)
        if parts := tuple(attribute.name for attribute in key if origin_of(entity, attribute) not in mapped):
            message = f"No column implements {listed(parts)}, which the business key of {entity.name} needs."
            causes = tuple(f"attribute:{entity.name}.{part}".lower() for part in parts)
            yield Fault(f"entity:{entity.name}".lower(), message, causes)


def system_column(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    convention = {name.lower(): family.lower() for name, family in rule.options["columns"].items()}
    if wrong := sorted(set(convention.values()) - _FAMILIES.keys()):
        raise ConfigError(f'The rule "{rule.name}" knows no type "{wrong[0]}". Choose from: {", ".join(_FAMILIES)}.')
    for asset in evidence.assets("model", "snapshot"):
        off = {}
        for column in asset.columns:
            family = convention.get(column.name.lower())
            copied = column.edges[0].origin[1] if [edge.kind for edge in column.edges] == ["copy"] else ""
            if family and column.type and not _FAMILIES[family].match(column.type):
                off[column.name] = f"{column.name} is {column.type}, not {family}"
            elif copied.lower() in convention and not family and not column.name.startswith("_"):
                off[column.name] = f"{copied} is renamed to {column.name}"
        if off:
            message = f"{asset.name} has a system column off its convention: {listed(off.values())}."
            yield Fault(asset.name, message, tuple(off), line=1)


def unknown_lineage(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for asset in evidence.assets("model", "snapshot"):
        if asset.materialized == "ephemeral" and asset.name not in evidence.children:
            continue
        unknown = [column for column in asset.columns if column.status == "unknown"]
        if unknown or (asset.cause and not asset.columns):
            names = tuple(column.name for column in unknown)
            what = asset.name if len(unknown) == len(asset.columns) else f"{listed(names, 8)} in {asset.name}"
            cause = (unknown[0].cause if unknown else asset.cause) or ""
            yield Fault(asset.name, f"The lineage of {what} is unknown: {cause.rstrip('.')}.", names, line=1)


def deprecated_still_read(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    catalog = evidence.catalog
    for asset in evidence.assets("model"):
        if not ((ended := deprecation_of(asset)) and ended < evidence.today):
            continue
        readers = [child.name for child in evidence.children.get(asset.name, ())]
        readers += [f"metric:{metric.name}" for metric in catalog.metrics if asset.name in metric.assets]
        readers += [f"exposure:{exposure.name}" for exposure in catalog.exposures if asset.name in exposure.assets]
        if readers:
            message = f"{asset.name} is past its deprecation date, {ended}, and is still read by {listed(readers)}."
            yield Fault(asset.name, message, tuple(readers))


def deprecation_of(asset: Asset) -> date | None:
    try:
        return date.fromisoformat((asset.deprecation_date or "")[:10])
    except ValueError:
        return None
