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
        if not (heir := min(heirs, key=lambda asset: len(_breaks(evidence, old, asset)), default=None)):
            yield Fault(
                old.name, f"{old.name} has a contract, and is removed or renamed {_early(deprecation_of(old))}."
            )
        elif breaks := _breaks(evidence, old, heir):
            yield Fault(heir.name, f"The contract of {old.name} breaks: {listed(breaks)}.", tuple(breaks))
        elif (old.alias or not old.version) and not heir.deprecation_date:
            latest = next((asset for asset in versions if asset.alias), heir)
            if breaks := _breaks(evidence, old, latest):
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
        elif moved := _other_models(evidence, name):
            yield Fault(subject, f"The metric {name} now measures {listed(moved)}, so its name gives another number.")
        elif lost := tuple(sorted(set(old.dimensions) - set(new.dimensions))):
            yield Fault(subject, f"The metric {name} can no longer be split by {listed(lost)}.", lost)


def _other_models(evidence: Evidence, name: str) -> list[str]:
    """Those that the metric did not measure before, in any version or under any name."""
    before, after = (
        [side.catalog.assets[asset] for found in side.catalog.metrics if found.name == name for asset in found.assets]
        for side in (evidence.base or evidence, evidence)
    )
    known = {text for asset in before for text in (asset.name, _model_of(asset))}
    return [a.name for a in after if known.isdisjoint((_model_of(a), *map(str.lower, a.previous_names)))]


def _breaks(evidence: Evidence, old: Asset, new: Asset) -> list[str]:
    breaks = [] if new.contract else ["it is no longer enforced"]
    breaks += ({**_of_the_text(evidence, old, new), **_of_the_table(old, new)}).values()
    if old.source and old.key and not (new.key and set(new.key) <= set(old.key)):
        breaks.append(f"its key changes from ({', '.join(old.key)}) to ({', '.join(new.key)})")
    return breaks


def _of_the_table(old: Asset, new: Asset) -> dict[str, str]:
    columns, breaks = {column.name.lower(): column for column in new.columns}, {}
    for was in old.columns:
        now = columns.get(was.name.lower())
        if now is None and new.complete:
            breaks[was.name.lower()] = f"the column {was.name} is gone"
        elif now and was.type and now.type and not _holds(now.type, was.type):
            breaks[was.name.lower()] = f"{was.name} changes from {was.type} to {now.type}"
    return breaks


def _of_the_text(evidence: Evidence, old: Asset, new: Asset) -> dict[str, str]:
    """Until the change is built, catalog.json tells of the old table. Only the contract's own text is new."""
    before, after = (evidence.base or evidence).promised(old), evidence.promised(new)
    if not after or before == after:
        return {}
    from onetruth.rules.code.types import usual_spelling  # it loads the parser

    breaks, adapter = {}, evidence.catalog.dialect
    for name, was in before.items():
        if (now := after.get(name)) is None:
            breaks[name] = f"the column {name} is gone"
        elif was and now and not _holds(usual_spelling(now, adapter), usual_spelling(was, adapter)):
            breaks[name] = f"{name} changes from {was} to {now}"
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
