"""Lands every source, and chooses the ones that advance in this run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from time import perf_counter

from onetruth.config.sources import Source
from onetruth.errors import Refusal
from onetruth.failures import Failure
from onetruth.ingest.arrivals import Folder
from onetruth.ingest.deriving import Supply, derive
from onetruth.ingest.landing import Landing
from onetruth.pipeline.context import Context
from onetruth.pipeline.modelling import describe_bronze, with_relationships
from onetruth.state import releases
from onetruth.state.checkpoints import orphaned_slots
from onetruth.state.records import PRODUCTION, Asset, Batch, Contents


@dataclass(frozen=True)
class Advance:
    assets: dict[str, Asset]
    behind: set[str]
    failures: list[Failure]


def land(context: Context) -> tuple[list[Batch], list[Supply]]:
    """Only production lands. Another environment takes the batches that production has published."""
    sources = context.governance.decisions.sources
    landed: list[Batch] = []
    pinned: dict[str, tuple[int, ...]] = {}
    if context.request.environment == PRODUCTION:
        for source in sources if context.request.lands else ():
            started = perf_counter()
            if new := _land(context, source):
                context.intake.spend({source.bronze: perf_counter() - started})
                landed += new
        captured = {source.name for source in sources if source.postgres}
        context.intake.warnings.extend(orphaned_slots(context.lake.state, captured).values())
        describe_bronze(context)
        if landed:
            from onetruth.pipeline.observing import observe_deliveries

            observe_deliveries(context, landed)
    elif context.production:
        tables = releases.assets_named(context.lake.state, context.production, [source.silver for source in sources])
        pinned = {table.name: table.batches for table in tables if table.kind == "source"}
    return landed, derive(context.intake, sources, pinned)


def _land(context: Context, source: Source) -> list[Batch]:
    intake, lake = context.intake, context.lake
    if source.is_remote:
        from onetruth.ingest.remote.files import RemoteFiles

        with RemoteFiles(source, lake.cache, lake.work / "downloads") as files:
            return Landing(intake, source, files).land()
    if not source.is_live:
        return Landing(intake, source, Folder(lake.project, source, context.outside.hashes)).land()
    from onetruth.ingest.live.following import land_waiting

    return land_waiting(context.intake, source)


def advance(
    context: Context, supplies: Sequence[Supply], earlier: Sequence[Contents], wanted: Collection[str] | None
) -> Advance:
    """`wanted` holds the assets upstream of the selection, or is None for all."""
    from onetruth.ingest.quarantining import quarantines_of
    from onetruth.ingest.source_tables import Making, source_key, source_tables

    result, keys = Advance({}, set(), []), dict[str, str]()
    by_table = {supply.source.silver: supply for supply in supplies}
    quarantines = quarantines_of([supply.source for supply in supplies])
    moving = set(by_table if wanted is None else wanted)
    for name in reversed(quarantines):
        moving.update(quarantines[name].referenced.values() if name in moving else ())
    for name, quarantine in quarantines.items():
        supply, source = by_table[name], by_table[name].source
        keys[name] = source_key(supply, quarantine, keys, context.intake.started.date())
        if name not in moving:
            shown = earlier[0].assets.get(name)
            if shown and shown.recipe.key != keys[name]:
                result.behind.update((source.bronze, name))
            context.intake.warnings.extend(failure.message for failure in supply.failures)
        elif supply.failures:
            result.failures.extend(supply.failures)
        elif result.assets.keys() >= set(quarantine.referenced.values()):
            try:
                tables = source_tables(context.intake, Making(supply, quarantine, keys[name]), earlier, result.assets)
                result.assets.update({source.bronze: with_relationships(context, source, tables.bronze)})
                result.assets[name] = tables.silver
            except Refusal as refusal:
                result.failures.append(Failure(kind="error", asset=name, message=str(refusal), owner=source.owner))
    return result
