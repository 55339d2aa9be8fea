"""Turns what a build made into assets."""

from collections.abc import Mapping
from datetime import UTC, datetime

from onetruth.build.observing import Observation
from onetruth.build.plan import Plan, Start, Step
from onetruth.build.quarantining import ModelQuarantine
from onetruth.build.units import Units, folded
from onetruth.build.workspace import Built, Made
from onetruth.dbt.graph import Outcome
from onetruth.engines.duckdb.database import Database, QueryError
from onetruth.engines.duckdb.relations import count_rows, select_all
from onetruth.errors import Refusal
from onetruth.failures import Failure
from onetruth.lake.dead_letters import Held, set_aside
from onetruth.lake.mounting import mount, mounted_name
from onetruth.lake.store import Lake, Progress
from onetruth.lake.tables import store_query
from onetruth.state.quarantine import Quarantine
from onetruth.state.records import Asset
from onetruth.words import counted


class Keeper:
    def __init__(self, lake: Lake, made: Made, units: Units, plan: Plan, start: Start) -> None:
        self._lake, self._made, self._units, self._plan, self._start = lake, made, units, plan, start
        self._relations = made.relations()
        self.assets: dict[str, Asset] = dict(plan.kept)
        self.failures: list[Failure] = []

    def keep(self, outcomes: Mapping[str, Outcome], seen: Mapping[str, Observation], progress: Progress) -> None:
        for number, (name, step) in enumerate(self._plan.steps.items(), 1):
            progress(f"Storing {number} of {len(self._plan.steps)}: {name}")
            try:
                self.assets[name] = self._asset(step, outcomes[step.unit.node.id], seen[name])
            except (Refusal, QueryError) as error:
                self.failures.append(Failure(kind="error", asset=name, message=str(error)))

    def strays(self) -> list[str]:
        known = {folded(node.relation) for node in self._units.graph.nodes.values() if node.relation}
        known |= {folded(unit.quarantine.held) for unit in self._units.assets.values() if unit.quarantine}
        if not (strays := sorted(".".join(relation[1:]) for relation in self._relations - known)):
            return []
        return [
            f"Hooks or macros wrote {counted(len(strays), 'table')} that will not outlive this run: "
            f"{', '.join(strays[:10])}. Make a model of any that should be published, or that a model reads."
        ]

    def _asset(self, step: Step, outcome: Outcome, seen: Observation) -> Asset:
        unit, node = step.unit, step.unit.node
        if folded(node.relation or ()) not in self._relations:
            raise Refusal(
                f'The materialization "{node.materialized}" made no table or view, so there is nothing to publish.'
            )
        sql = outcome.sql if node.language == "sql" else None
        asset = Asset.model_validate(
            {
                "name": unit.name,
                "kind": node.kind,
                "node_id": node.id,
                "alias": unit.alias,
                "columns": (),
                "relation": node.relation,
                "sql": sql,
                "full_sql": (step.base.full_sql if step.base else sql) if unit.is_incremental else None,
                "appended": step.base is not None,
                "recipe": step.recipe,
                "stamp": step.stamp,
                "basis": step.basis,
                "batches": sorted(step.batches),
                "retracted": sorted(step.batches & self._start.retracted),
                "irreplaceable": unit.is_incremental and node.full_refresh is False,
                "run_id": self._start.run.run_id,
                "built_at": datetime.now(UTC),
            }
        )
        asset = self._made.stored(Built(asset, step, seen.bindings, self._start, self.assets))
        if unit.quarantine and asset.table:
            return asset.model_copy(
                update={"quarantine": self._set_aside(unit.name, unit.quarantine, asset.table.rows)}
            )
        return asset

    def _set_aside(self, name: str, quarantine: ModelQuarantine, kept: int) -> Quarantine:
        with self._made.on_this_node(quarantine.held) as (database, rows):
            held = Held(name, rows, [check.label for check in quarantine.checks])
            return set_aside(self._lake, database, held, kept + count_rows(database, rows), self._start.run)


def freeze(lake: Lake, reader: Database, asset: Asset, shown: Mapping[str, Asset]) -> Asset:
    """Stores a view's rows as the release `shown` has them, and closes the empty database `reader`."""
    with reader:
        mount(lake, reader, shown, [asset.name])
        table = store_query(lake, reader, asset.name, select_all(mounted_name(asset.name)), None)
    return asset.model_copy(update={"table": table, "columns": table.columns, "bindings": ()})
