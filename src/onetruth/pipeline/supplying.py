"""Lands every source, and chooses the ones that advance in this run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from onetruth.failures import Failure
from onetruth.ingest.deriving import Supply, derive
from onetruth.ingest.landing import Landing
from onetruth.ingest.source_tables import source_key, source_tables
from onetruth.pipeline.context import Context
from onetruth.state import releases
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
        landed = [batch for source in sources for batch in Landing(context.intake, source).land(context.outside.hashes)]
    elif context.production:
        tables = releases.assets_named(context.lake.state, context.production, [source.silver for source in sources])
        pinned = {table.name: table.batches for table in tables if table.kind == "source"}
    return landed, derive(context.intake, sources, pinned)


def advance(
    context: Context, supplies: Sequence[Supply], earlier: Sequence[Contents], wanted: Collection[str] | None
) -> Advance:
    """`wanted` holds the assets upstream of the selection, or is None for all."""
    result = Advance({}, set(), [])
    for supply in supplies:
        source = supply.source
        if wanted is not None and source.silver not in wanted:
            shown = earlier[0].assets.get(source.silver)
            if shown and shown.recipe.key != source_key(supply):
                result.behind.update((source.bronze, source.silver))
            context.intake.warnings.extend(failure.message for failure in supply.failures)
        elif supply.failures:
            result.failures.extend(supply.failures)
        else:
            tables = source_tables(context.intake, supply, earlier)
            result.assets.update({source.bronze: tables.bronze, source.silver: tables.silver})
            result.failures.extend(tables.failures)
    return result
