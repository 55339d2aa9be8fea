"""Which chunks of an index one reader may find, by today's decisions."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace

from onetruth.access.guards import Guard
from onetruth.access.stage import empty_database
from onetruth.catalog.indexed import shortfall
from onetruth.catalog.policy.patterns import fits, protected_as
from onetruth.catalog.policy.sight import Policy, Sight
from onetruth.engines.duckdb.indexing import records_passing
from onetruth.engines.duckdb.masks import among
from onetruth.indexing.drafting import record_column
from onetruth.indexing.manifest import Indexed, Naming, Part
from onetruth.lake.mounting import mount, mounted_name
from onetruth.lake.store import Lake
from onetruth.search.ranking import Ranker
from onetruth.state.records import Asset
from onetruth.vectors.store import ID, Allowed


@dataclass(frozen=True)
class View:
    allowed: Allowed
    parts: Mapping[str, Part]
    """The rendering of each asset that is searched."""
    assets: Mapping[str, Asset]
    sights: Mapping[str, Sight]
    """What is hidden of the indexed columns, for each asset that the reader may read."""
    entities: frozenset[str]
    """Those whose golden IDs may be shown: an ID beside a text gives away the name that it stands for."""
    warnings: tuple[str, ...]


@dataclass
class Viewer:
    lake: Lake
    ranker: Ranker
    assets: Mapping[str, Asset]
    """The release's."""
    policy: Policy
    guard: Guard | None
    """None for the operator, from whom only a low tier or an ended licence hides anything."""
    _warnings: list[str] = field(default_factory=list)

    def view(self) -> View:
        manifest = self.ranker.manifest
        parts, sights, ranges = {}, {}, list[range]()
        for indexed in filter(self._is_offered, manifest.plan.assets):
            name, whole = indexed.asset, self._sight(indexed.asset)
            if whole.denied:
                continue
            hidden = {column: whole.hidden[column] for column in indexed.columns if column in whole.hidden}
            # The index knows no mask but redaction.
            redacted = {column: replace(why, mask="redact") for column, why in hidden.items()}
            sights[name] = Sight(whole.grant, None, redacted, whole.filters)
            fitting = (part for part in manifest.parts if part.asset == name and hidden.keys().isdisjoint(part.columns))
            if part := next(fitting, None):
                parts[name] = part
                ranges += self._rows(indexed, part, whole) if whole.filters else [range(part.start, part.stop)]
            else:
                column, why = next(iter(hidden.items()))
                self._warnings.append(f"{name} was not searched: its column {column} is masked, since {why.cause}.")
        entities = frozenset(naming.entity for naming in manifest.plan.namings if self._shows_names(naming))
        return View(Allowed(ranges, manifest.chunks), parts, self.assets, sights, entities, tuple(self._warnings))

    def _is_offered(self, indexed: Indexed) -> bool:
        asset, decisions = self.policy.catalog.assets[indexed.asset], self.policy.decisions
        if indexed.source:
            is_asked = any(source.name == indexed.source and source.kind == "documents" for source in decisions.sources)
        else:
            is_asked = any(fits(records.name, protected_as(asset)) for records in decisions.indexed_records)
        return is_asked and not shortfall(asset)

    def _sight(self, name: str) -> Sight:
        return self.guard.sight(name) if self.guard else Sight(None, hidden=self.policy.expired(name))

    def _shows_names(self, naming: Naming) -> bool:
        sight = self._sight(naming.asset)
        return not (sight.denied or sight.filters) and sight.hidden.keys().isdisjoint(("golden_id", *naming.columns))

    def _rows(self, indexed: Indexed, part: Part, sight: Sight) -> Iterator[range]:
        """Row policies are put to the release's own table, so they may name any column, indexed or not."""
        asset = self.assets[indexed.asset]
        columns = {column.name: column for column in asset.columns}
        filters = [among(columns[column], each.values) for each in sight.filters for column in each.columns]
        with closing(empty_database()) as database:
            mount(self.lake, database, self.assets, [asset.name])
            passing = records_passing(database, mounted_name(asset.name), record_column(indexed, asset), filters)
        for batch in self.ranker.store.scan([ID, "record"], range(part.start, part.stop)):
            pairs = zip(batch[ID].to_pylist(), batch["record"].to_pylist(), strict=True)
            yield from (range(number, number + 1) for number, record in pairs if record in passing)
