"""What rules look at, and what a check says."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path

from onetruth.catalog.model import Asset, Catalog
from onetruth.config.governance import Governance
from onetruth.config.yaml_files import Place
from onetruth.rules.code.model import Code, NodeCode, Shape, Table


@dataclass(frozen=True)
class Fault:
    subject: str
    """An asset, or else a name with its kind, such as entity:person."""
    message: str
    causes: tuple[str, ...] = ()
    """The columns or assets at fault. A finding is new to the baseline if one of them is."""
    line: int | None = None
    """In the model's SQL. Without it or `place`, the finding points at where the subject is described."""
    place: Place | None = None
    guessed: bool = False
    """It rests on something that was inferred, so it is only advice unless stewards have made the rule block."""


@dataclass(frozen=True)
class Evidence:
    root: Path
    catalog: Catalog
    governance: Governance
    read_code: Callable[[], Code]
    """Called only if a rule needs it."""
    attached: bool = False
    today: date = field(default_factory=lambda: datetime.now(UTC).date())
    base: "Evidence | None" = None
    """In a review, the project before the change."""

    @cached_property
    def code(self) -> Code:
        return self.read_code()

    def node(self, asset: Asset) -> NodeCode | None:
        return self.code.nodes.get(asset.node_id or "")

    def promised(self, asset: Asset) -> Mapping[str, str]:
        node = self.node(asset)
        return node.promised if node else {}

    def assets(self, *kinds: str) -> Iterator[Asset]:
        return (asset for asset in self.catalog.assets.values() if not kinds or asset.kind in kinds)

    def shapes(self) -> Iterator[tuple[Asset, Shape]]:
        for asset in self.assets("model"):
            if (node := self.node(asset)) and node.shape:
                yield asset, node.shape

    def parents(self, asset: Asset) -> list[Asset]:
        return [self.catalog.assets[name] for name in asset.parents if name in self.catalog.assets]

    def upstream(self, asset: Asset) -> list[Asset]:
        found: dict[str, Asset] = {}
        waiting = [asset]
        while waiting:
            new = [parent for parent in self.parents(waiting.pop()) if parent.name not in found]
            found |= {parent.name: parent for parent in new}
            waiting += new
        return [found[name] for name in sorted(found) if name != asset.name]

    @cached_property
    def children(self) -> dict[str, list[Asset]]:
        found = defaultdict(list)
        for asset in self.assets():
            for parent in asset.parents:
                found[parent].append(asset)
        return dict(found)

    def parent_named(self, asset: Asset, table: Table) -> Asset | None:
        """The input that a table's name in the asset's query means."""
        for parent in self.parents(asset):
            relation = tuple(part.lower() for part in parent.relation)
            pasted = (parent.name.partition(".")[2],) if parent.materialized == "ephemeral" else None
            if table == relation[-len(table) :] or (table[-1].removeprefix("__dbt__cte__"),) == pasted:
                return parent
        return None

    def line_of(self, asset: Asset, parent: Asset) -> int:
        """Where the asset's file names an input, or else its first line."""
        node, name = self.node(asset), (parent.source or parent.node_id or "").lower().split(".")
        in_dbt = name[2] if parent.version and len(name) > 2 else name[-1]
        return node.refs.get(in_dbt, 1) if node else 1
