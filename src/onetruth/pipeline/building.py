"""Has dbt parse the project, and builds what was asked for and has changed."""

import importlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from onetruth.build.arranging import Arranger
from onetruth.build.builder import Build, Builder
from onetruth.build.edges import Edges
from onetruth.build.plan import Choices, Start
from onetruth.build.units import Units
from onetruth.dbt.graph import Graph
from onetruth.errors import UsageError, suggest
from onetruth.failures import Failure
from onetruth.ingest.deriving import Supply
from onetruth.lake.tables import warm_up
from onetruth.pipeline.billing import over_budget
from onetruth.pipeline.checks import check_sources
from onetruth.pipeline.context import Context
from onetruth.pipeline.gates import gate_build
from onetruth.pipeline.supplying import Advance, advance
from onetruth.state.records import Contents


def build(context: Context, supplies: Sequence[Supply]) -> tuple[Graph, Build]:
    request = context.request
    context.dbt.begin_parse()
    warm_up()
    earlier = context.earlier()
    # Without a selection every source advances, which can be done while dbt parses.
    sources, unmet = (None, []) if request.select else _checked_sources(context, supplies, earlier, None)

    importlib.import_module("onetruth.lineage.query")  # for later, while there is only dbt to wait for
    graph = context.dbt.parse()
    if refused := gate_build(context, graph):
        return graph, Build(failures=tuple(refused))
    decisions = context.governance.decisions
    units = Units(graph, decisions.sources, context.settings, decisions.assets)
    rebuild = {_rebuildable(units, name) for name in request.rebuild}
    selected = None
    if sources is None:
        selected = _selected(context, units) | rebuild
        context.upstream.update(Edges(units, earlier, {}).upstream(selected))
        if request.pipeline:
            selected |= context.upstream & units.assets.keys()
            selected |= {name for name, test in units.tests.items() if context.upstream >= (set(test.inputs) or {""})}
        sources, unmet = _checked_sources(context, supplies, earlier, context.upstream)
    if sources.failures:
        return graph, Build(failures=(*sources.failures, *unmet))

    retracted = frozenset(number for supply in supplies for number in supply.retracted)
    start = Start(earlier, sources.assets, sources.behind, context.outside, context.intake.stamp, retracted)
    choices = Choices(selected, request.full_refresh, request.forward_only, rebuild, request.past_failed_tests)
    builder = Builder(context.lake, context.dbt, units, start, choices, context.intake.progress)
    built = builder.build(store=request.past_failed_tests or not unmet, refuse=partial(over_budget, context))
    if not (built.failures or unmet):
        intake = context.intake
        arranger = Arranger(context.lake, intake.database, earlier, intake.progress, context.settings.cluster)
        built = arranger.arranged(built, units.layouts, selected and {*selected, *sources.assets})
    context.scores.extend(built.scores)
    context.intake.spend(built.seconds)
    return graph, replace(built, failures=(*unmet, *_with_owners(context, units, built.failures)))


def _checked_sources(
    context: Context, supplies: Sequence[Supply], earlier: Sequence[Contents], wanted: Collection[str] | None
) -> tuple[Advance, list[Failure]]:
    sources = advance(context, supplies, earlier, wanted)
    return sources, check_sources(context, sources.assets, earlier)


def _selected(context: Context, units: Units) -> set[str]:
    nodes = context.dbt.select(context.request.select)
    selected = {units.names.get(node, node) for node in nodes if node in units.names or node in units.tests}
    if not selected:
        words = " ".join(context.request.select)
        names = (unit.node.name for unit in units.assets.values())
        bare = words.strip("+@").rpartition(".")[2]
        raise UsageError(f'--select "{words}" matches nothing. It takes dbt\'s selectors.{suggest(bare, names)}')
    return selected


def _rebuildable(units: Units, given: str) -> str:
    names = {name: unit for name, unit in units.assets.items() if unit.node.kind != "snapshot"}
    found = [name for name, unit in names.items() if given.lower() in (name, name.partition(".")[2], unit.alias)]
    if len(found) != 1:
        raise UsageError(f'--rebuild takes one model or seed, and "{given}" is none.{suggest(given, names)}')
    return found[0]


def _with_owners(context: Context, units: Units, failures: Iterable[Failure]) -> list[Failure]:
    decisions = context.governance.decisions
    owners = {name: unit.node.owner for name, unit in units.assets.items()}
    owners |= {source.silver: source.owner for source in decisions.sources}
    decided = {asset.name.lower(): asset.owner for asset in decisions.assets if asset.owner}
    for name, unit in units.assets.items():
        spellings = (name, unit.alias or name, name.partition(".")[2], unit.node.name.lower())
        owners[name] = next(filter(None, map(decided.get, spellings)), owners[name])
    return [failure.model_copy(update={"owner": owners.get(failure.asset or "")}) for failure in failures]
