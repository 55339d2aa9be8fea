"""Who gains or loses sight of what."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from onetruth.catalog.graph import possible_inputs
from onetruth.catalog.model import Asset, Catalog, CatalogColumn, ColumnId
from onetruth.catalog.policy.roles import Reader, member_of, reader_named
from onetruth.catalog.policy.sight import Policy, Sight
from onetruth.config.labels import MASKING
from onetruth.review.model import SightChange
from onetruth.review.secrecy import protected_columns
from onetruth.rules.evidence import Evidence
from onetruth.rules.pairing import paired
from onetruth.rules.wording import listed

Direction = Literal["gains", "loses"]
_BLIND = Sight(None, "there is no such asset or reader")


def sight_changes(base: Evidence, head: Evidence) -> tuple[SightChange, ...]:
    policies = [Policy(side.catalog, side.governance.decisions, head.today) for side in (base, head)]
    readers = [_readers(side) for side in (base, head)]
    pairs = paired(_tables(base), _tables(head))
    protected = protected_columns(base.catalog, head.catalog) if readers[1] else set()
    classified = {new.name: _classified(base.catalog, head.catalog, old, new, protected) for old, new in pairs if new}
    # Many users have the same roles and attributes, and are worked out once.
    alike: dict[str, list[str]] = defaultdict(list)
    for who in readers[0] | readers[1]:
        held = [reader and (reader.roles, reader.attributes) for reader in (side.get(who) for side in readers)]
        alike[repr((held, who.startswith("role:")))].append(who)
    found: dict[tuple[Direction, str, str], list[str]] = defaultdict(list)
    for names in alike.values():
        before, after = (side.get(names[0]) for side in readers)
        for old, new in pairs:
            was = policies[0].sight(before, old.name) if before and old else _BLIND
            now = policies[1].sight(after, new.name) if after and new else _BLIND
            held_in = classified[new.name] if new else {}
            for direction, what in _differences(old, new, was, now, held_in, names[0].startswith("role:")):
                found[direction, next(asset.name for asset in (new, old) if asset), what] += names
        for name in _observations(before) ^ _observations(after):
            found["gains" if name in _observations(after) else "loses", name, "the table"] += names
    for old, new in pairs:
        had, has = _shares(base, old), _shares(head, new)
        for share in sorted(had ^ has):
            name = next(asset.name for asset in (new, old) if asset)
            found["gains" if share in has else "loses", name, "the asset, as its recipient sees it"].append(share)
    return tuple(
        SightChange(
            who=tuple(sorted(who, key=lambda one: (":" not in one, one))), asset=asset, direction=way, what=what
        )
        for (way, asset, what), who in sorted(found.items())
    )


def _tables(evidence: Evidence) -> list[Asset]:
    return [asset for asset in evidence.assets() if asset.kind != "external" and asset.materialized != "ephemeral"]


def _readers(evidence: Evidence) -> dict[str, Reader]:
    decisions = evidence.governance.decisions
    roles = {f"role:{role.name.lower()}": member_of(decisions, role.name) for role in decisions.roles}
    return roles | {user.name.lower(): reader_named(decisions, user.name) for user in decisions.users}


def _shares(evidence: Evidence, asset: Asset | None) -> set[str]:
    """Those that offer it. Another recipient makes another share."""
    recipients = {f"share:{share.name}": share.recipient for share in evidence.governance.decisions.shares}
    offering = (each.name for each in evidence.catalog.exposures if asset and asset.name in each.assets)
    return {f"{name} ({recipients[name]})" for name in offering if name in recipients}


def _observations(reader: Reader | None) -> set[str]:
    grants = (read.strip().lower() for role in reader.roles for read in role.read) if reader else ()
    return {read for read in grants if read.startswith("governance.")}


def _differences(
    old: Asset | None, new: Asset | None, was: Sight, now: Sight, classified: dict[str, bool], is_role: bool
) -> Iterator[tuple[Direction, str]]:
    if was.denied and now.denied:
        return
    if was.denied and new:
        clear = [name for name in classified if name not in now.hidden]
        unmasked = f", with {listed(clear, 8)} unmasked" if clear else ""
        rows = f", in the rows of {listed(found.policy for found in now.filters)}" if now.filters else ""
        yield "gains", f"the asset{unmasked}{rows}"
    elif now.denied:
        yield "loses", "the asset"
    elif old and new:
        yield from _columns(old, new, was, now, classified)
        yield from _rows(was, now, is_role)


def _classified(
    base: Catalog, head: Catalog, old: Asset | None, new: Asset, protected: set[ColumnId]
) -> dict[str, bool]:
    """The columns that either side's tags reach, and whether the change brings classified data into each."""
    known = {column.name: column for column in old.columns} if old else {}

    def is_news(column: CatalogColumn) -> bool:
        if not (old and (was := known.get(column.name))):
            # Which columns Bronze has depends on what has landed.
            return not (new.source and new.layer == "bronze")
        if MASKING.intersection(was.tags) or was.lifted:
            return False
        # A new tag alone shows nobody anything new.
        return not protected.isdisjoint(_behind(head, new, column) - _behind(base, old, was))

    return {c.name: is_news(c) for c in new.columns if c.lifted or (new.name, c.name) in protected}


def _behind(catalog: Catalog, asset: Asset, column: CatalogColumn) -> set[ColumnId]:
    found: set[ColumnId] = set()
    waiting = possible_inputs(catalog, (asset.name, column.name), column)
    while waiting:
        if (key := waiting.pop()) not in found and key[0] in catalog.assets:
            found.add(key)
            for other in (other for other in catalog.assets[key[0]].columns if other.name == key[1]):
                waiting += possible_inputs(catalog, key, other)
    return found


def _columns(
    old: Asset, new: Asset, was: Sight, now: Sight, classified: dict[str, bool]
) -> Iterator[tuple[Direction, str]]:
    known = {column.name for column in old.columns}
    both = [column.name for column in new.columns if column.name in known]
    added = [name for name, is_news in classified.items() if is_news and name not in {*now.hidden, *was.hidden}]
    if gained := [name for name in both if name in was.hidden and name not in now.hidden] + added:
        yield "gains", f"the values of {listed(gained, 8)}"
    if lost := [name for name in both if name in now.hidden and name not in was.hidden]:
        yield "loses", f"the values of {listed(lost, 8)}"
    for name in (name for name in both if name in was.hidden and name in now.hidden):
        before, after = was.hidden[name].mask, now.hidden[name].mask
        if before != after:
            yield "loses" if after in ("redact", "null") else "gains", f"{name} as {after}, which was {before}"


def _rows(was: Sight, now: Sight, is_role: bool) -> Iterator[tuple[Direction, str]]:
    before, after = ({found.policy: found for found in sight.filters} for sight in (was, now))
    for policy in before | after:
        old, new = before.get(policy), after.get(policy)
        if not (old and new):
            yield "gains" if old else "loses", f"the rows that {policy} hides"
        elif old.columns != new.columns:
            yield "gains", f"other rows, since {policy} now goes by {listed(new.columns)}"
        elif not is_role:
            if more := sorted(set(new.values) - set(old.values)):
                yield "gains", f"the rows of {listed(more, 8)}"
            if fewer := sorted(set(old.values) - set(new.values)):
                yield "loses", f"the rows of {listed(fewer, 8)}"
