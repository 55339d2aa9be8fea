"""Changes that would break readers. These compare with `evidence.base`, and find nothing without it."""

import re
from collections.abc import Iterator
from datetime import date

from onetruth.catalog.model import Asset
from onetruth.rules.book import Rule
from onetruth.rules.checks.meaning import deprecation_of
from onetruth.rules.evidence import Evidence, Fault
from onetruth.rules.pairing import paired
from onetruth.rules.wording import listed

_SIZES = re.compile(r"\s*\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)")


def contract(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for old in evidence.base.assets() if evidence.base else ():
        if not old.contract or _has_come(deprecation_of(old), evidence):
            continue
        versions = [asset for asset in evidence.assets(old.kind) if _model_of(asset) == _model_of(old)]
        same = evidence.catalog.assets.get(old.name)
        # A model that gets its first versions lives on as whichever of them keeps the contract.
        heirs = [same] if same else [] if old.version else [asset for asset in versions if asset.version]
        if not (heir := min(heirs, key=lambda asset: len(_breaks(old, asset)), default=None)):
            yield Fault(
                old.name, f"{old.name} has a contract, and is removed or renamed {_early(deprecation_of(old))}."
            )
        elif breaks := _breaks(old, heir):
            yield Fault(heir.name, f"The contract of {old.name} breaks: {listed(breaks)}.", tuple(breaks))
        elif (old.alias or not old.version) and not heir.deprecation_date:
            latest = next((asset for asset in versions if asset.alias), heir)
            if breaks := _breaks(old, latest):
                message = f"{latest.name} succeeds {heir.name}, which has no deprecation date, and {listed(breaks)}."
                yield Fault(heir.name, message)


def ontology(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for old, new in paired(evidence.base.catalog.entities, evidence.catalog.entities) if evidence.base else ():
        if old is None or _has_come(old.deprecation_date, evidence):
            continue
        if new is None:
            yield Fault(
                f"entity:{old.name}".lower(), f"The entity {old.name} is removed {_early(old.deprecation_date)}."
            )
            continue
        names = {}
        for was, now in paired(old.attributes, new.attributes):
            if was and now:
                names[was.name.lower()] = now.name.lower()
            elif was and not _has_come(was.deprecation_date, evidence):
                message = f"The attribute {old.name}.{was.name} is removed {_early(was.deprecation_date)}."
                yield Fault(f"attribute:{old.name}.{was.name}".lower(), message)
        if old.key and {names.get(name.lower()) for name in old.key} != set(map(str.lower, new.key)):
            message = f"The key of {new.name} changes from {listed(old.key)} to {listed(new.key) or 'none'}."
            yield Fault(f"entity:{new.name}".lower(), message)


def metric(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for name, old in evidence.base.code.metrics.items() if evidence.base else ():
        new, subject = evidence.code.metrics.get(name), f"metric:{name}".lower()
        if _has_come(old.deprecation_date, evidence):
            continue
        if new is None:
            yield Fault(subject, f"The metric {name} is removed {_early(old.deprecation_date)}.")
        elif new.definition != old.definition:
            yield Fault(subject, f"The definition of the metric {name} changes, so its name gives another number.")
        elif lost := tuple(sorted(set(old.dimensions) - set(new.dimensions))):
            yield Fault(subject, f"The metric {name} can no longer be split by {listed(lost)}.", lost)


def _breaks(old: Asset, new: Asset) -> list[str]:
    breaks = [] if new.contract else ["it is no longer enforced"]
    columns = {column.name.lower(): column for column in new.columns}
    for was in old.columns:
        now = columns.get(was.name.lower())
        if now is None and new.complete:
            breaks.append(f"the column {was.name} is gone")
        elif now and was.type and now.type and not _holds(now.type, was.type):
            breaks.append(f"{was.name} changes from {was.type} to {now.type}")
    if old.source and old.key and not (new.key and set(new.key) <= set(old.key)):
        breaks.append(f"its key changes from ({', '.join(old.key)}) to ({', '.join(new.key)})")
    return breaks


def _holds(new: str, old: str) -> bool:
    """Whether a type is the old one, or the same with more room."""
    if _SIZES.sub("", new).lower() != _SIZES.sub("", old).lower():
        return False
    now, was = _SIZES.search(new), _SIZES.search(old)
    if not (now and was):
        return not now
    (digits, places), (digits_before, places_before) = ((int(size[1]), int(size[2] or 0)) for size in (now, was))
    return places >= places_before and digits - places >= digits_before - places_before


def _model_of(asset: Asset) -> str:
    return (
        asset.name.removesuffix(f"_v{(asset.version or '').replace('.', '_')}".lower()) if asset.version else asset.name
    )


def _has_come(day: date | None, evidence: Evidence) -> bool:
    return day is not None and day <= evidence.today


def _early(day: date | None) -> str:
    return f"before its deprecation date, {day}" if day else "with no deprecation date"
