"""The rules that stop a build, an import or a release."""

from collections.abc import Callable, Collection
from functools import cache
from typing import TYPE_CHECKING

from onetruth.catalog.model import Catalog
from onetruth.catalog.stored import collector_paused
from onetruth.config.rules import Action
from onetruth.dbt.graph import Graph
from onetruth.failures import Failure
from onetruth.pipeline.coding import cached_code
from onetruth.pipeline.context import Context
from onetruth.pipeline.previewing import preview
from onetruth.pipeline.sketches import Sketched, SketchedTable, Sketches
from onetruth.rules.code.model import Code
from onetruth.rules.evidence import Evidence
from onetruth.rules.gates import blockers
from onetruth.state.records import Contents, Watch
from onetruth.values import digest

if TYPE_CHECKING:
    from onetruth.artifacts.manifest import Manifest


def gate_build(context: Context, graph: Graph) -> list[Failure]:
    def evidence() -> Evidence:
        root, variables = context.lake.root.parent, context.request.variables
        return preview(root, context.intake.progress, tree=context.lake.project, variables=variables)

    return _failures(context, evidence, "build")


def gate_release(context: Context, graph: Graph, contents: Contents, catalog: Catalog) -> list[Failure]:
    tables = tuple(map(SketchedTable.of, contents.assets.values()))
    if not context.request.select:
        _spare_the_next_check(context, graph, tables)

    def compiled() -> tuple["Manifest", dict[str, str]]:
        from onetruth.artifacts.manifest import read_manifest

        with collector_paused():
            manifest = read_manifest(graph.manifest_file)
        return manifest, {table.node_id: table.queries[-1] for table in tables if table.node_id and table.queries}

    def code() -> Code:
        return cached_code(context.lake.cache, digest(context.intake.run_id), context.settings, compiled)

    evidence = cache(lambda: Evidence(context.lake.project, catalog, context.governance, code))
    failures = _failures(context, evidence, "release")
    imported = _imported(context, contents)
    held = _failures(context, evidence, "import", imported) if imported else []
    return failures + [failure for failure in held if failure not in failures]


def _imported(context: Context, contents: Contents) -> list[str]:
    """The source tables that take new deliveries. The import that creates one is never stopped."""
    shown = {name: asset for held in reversed(context.earlier()) for name, asset in held.assets.items()}
    return [
        name
        for name, asset in contents.assets.items()
        if asset.kind in ("bronze", "source") and name in shown and set(asset.batches) - set(shown[name].batches)
    ]


def _spare_the_next_check(context: Context, graph: Graph, tables: tuple[SketchedTable, ...]) -> None:
    """This run knows all that `check` would start dbt to learn."""
    lake, variables = context.lake, context.request.variables
    sketches = Sketches(
        lake.cache, lake.project, context.governance, context.settings, variables, context.intake.started
    )
    watch = Watch(paths=graph.paths, variables=graph.variables)
    sketches.keep(watch, graph.read_at, graph.manifest_file.read_bytes(), Sketched(tables=tables))


def _failures(
    context: Context, evidence: Callable[[], Evidence], action: Action, subjects: Collection[str] | None = None
) -> list[Failure]:
    return [
        Failure(
            kind="rule",
            asset=finding.subject,
            check=finding.rule,
            message=f"{finding.message}\n{finding.file}:{finding.line}: {finding.remedy}",
            owner=finding.owner,
        )
        for finding in blockers(context.governance, evidence, action, subjects)
    ]
