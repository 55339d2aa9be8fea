"""What each layer may read and do."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from onetruth.catalog.model import Asset
from onetruth.rules.book import Rule
from onetruth.rules.code.model import Table
from onetruth.rules.evidence import Evidence, Fault
from onetruth.rules.subjects import is_named
from onetruth.rules.wording import listed

NUMBER = re.compile(
    r"(u?(tiny|small|big|huge)?int(eger)?\d*|(big)?(decimal|numeric)|number|double|float\d*|real)\b(?!.*\[)", re.I
)


def reads_bronze(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for asset in evidence.assets("model"):
        originals = (evidence.catalog.assets.get(p.same_table_as or "", p) for p in evidence.parents(asset))
        if names := tuple(sorted({parent.name for parent in originals if parent.layer == "bronze"})):
            node = evidence.node(asset)
            message = f"{asset.name} reads Bronze: {listed(names)}."
            line = evidence.line_of(asset, evidence.catalog.assets[names[0]])
            yield Fault(asset.name, message, names, line, guessed=not (node and node.layer_declared))


def reads_private(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for asset in evidence.assets("model"):
        private = [parent for parent in evidence.parents(asset) if parent.access == "private" and parent.domain]
        if foreign := [parent for parent in private if (parent.domain or "").lower() != (asset.domain or "").lower()]:
            said = listed(f"{parent.name} (private to {parent.domain})" for parent in foreign)
            names = tuple(parent.name for parent in foreign)
            yield Fault(asset.name, f"{asset.name} reads {said}.", names, evidence.line_of(asset, foreign[0]))


def cross_pipeline_join(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    @cache
    def systems(name: str) -> frozenset[str]:
        """Seeds have none, and so count as reference data."""
        found, waiting, seen = set(), [evidence.catalog.assets[name]], set()
        while waiting:
            asset = waiting.pop()
            if asset.name in seen or is_named(asset.name, rule.options["shared"]):
                continue
            seen.add(asset.name)
            if asset.kind == "source" and not asset.same_table_as:
                found.add(asset.name.partition(".")[2].partition("__")[0])
            else:
                waiting += evidence.parents(asset)
        return frozenset(found)

    def behind(asset: Asset, tables: Iterable[Table]) -> tuple[list[str], set[str]]:
        parents = filter(None, (evidence.parent_named(asset, table) for table in tables))
        names = [parent.name for parent in parents if systems(parent.name)]
        return names, {system for name in names for system in systems(name)}

    for asset, shape in evidence.shapes():
        for join in shape.joins if asset.layer in (rule.scope.layers or [asset.layer]) else ():
            (left, ours), (right, theirs) = behind(asset, join.left), behind(asset, join.right)
            if ours and theirs and ours.isdisjoint(theirs):
                sides = [f"{listed(n)} (from {listed(sorted(s))})" for n, s in ((left, ours), (right, theirs))]
                message = f"{asset.name} joins {sides[0]} with {sides[1]}."
                yield Fault(asset.name, message, (*left, *right), join.spot.line)


def calculation(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for asset, shape in evidence.shapes():
        made = {
            column.name.lower()
            for column in asset.columns
            if NUMBER.match(column.type or "") and any(edge.kind != "copy" for edge in column.edges)
        }
        if spots := [spot for spot in shape.calculated if spot.word in made]:
            names = tuple(spot.word for spot in spots)
            yield Fault(
                asset.name, f"{asset.name} is no mart, and calculates {listed(names, 8)}.", names, spots[0].line
            )


def view_depth(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    stacks: dict[str, tuple[str, ...]] = {}

    def stack(asset: Asset) -> tuple[str, ...]:
        if asset.name not in stacks:
            stacks[asset.name] = ()
            if asset.kind == "model" and asset.materialized in ("view", "ephemeral"):
                below = max(map(stack, evidence.parents(asset)), key=len, default=())
                stacks[asset.name] = (asset.name, *below) if asset.materialized == "view" else below
        return stacks[asset.name]

    for asset in evidence.assets("model"):
        if asset.materialized == "view" and len(views := stack(asset)) > int(rule.options["most"]):
            yield Fault(asset.name, f"{asset.name} is the top of {len(views)} views, over {listed(views[1:])}.", line=1)
