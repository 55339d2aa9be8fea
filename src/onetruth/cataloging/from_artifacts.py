"""Compiles a Catalog from what dbt's two files say of each table."""

from pathlib import Path

from onetruth.artifacts.manifest import read_manifest
from onetruth.artifacts.nodes import Node
from onetruth.artifacts.warehouse import WarehouseTable, read_warehouse
from onetruth.catalog.compiling.facts import Facts, Table, TableColumn
from onetruth.catalog.compiling.passes import compile_catalog
from onetruth.catalog.compiling.queries import GENERATE
from onetruth.catalog.model import Catalog
from onetruth.catalog.stored import collector_paused
from onetruth.cataloging.tracer import CachedTracer
from onetruth.config.governance import Governance
from onetruth.config.settings import Settings
from onetruth.words import some


def compile_artifacts(
    manifest_file: Path, warehouse_file: Path | None, cache: Path | None, governance: Governance, settings: Settings
) -> Catalog:
    with collector_paused():
        manifest = read_manifest(manifest_file)
        warehouse = read_warehouse(warehouse_file) if warehouse_file else None
    held = {**warehouse.nodes, **warehouse.sources} if warehouse else {}
    nodes = [*manifest.nodes.values(), *manifest.sources.values()]
    notices = []
    absent = [node.name for node in nodes if not node.ephemeral and node.id not in held]
    if warehouse is None:
        notices.append(f"There is no catalog.json, so the columns of tables are not known. Run: {GENERATE}")
    elif absent:
        notices.append(f"catalog.json lacks {some(sorted(absent), 3)}. Build what is missing, then run: {GENERATE}")
    queried = (node for node in nodes if node.kind in ("model", "snapshot") and not node.ephemeral)
    if uncompiled := [node.name for node in queried if node.language == "sql" and not node.compiled_code]:
        notices.append(f"manifest.json has no compiled SQL for {some(sorted(uncompiled), 3)}. Run: {GENERATE}")
    tracer = CachedTracer(cache)
    tables = [_table(node, held.get(node.id)) for node in nodes]
    catalog = compile_catalog(Facts(manifest, tables, governance, settings, tracer, attached=True, notices=notices))
    tracer.trim()
    return catalog


def _table(node: Node, found: WarehouseTable | None) -> Table:
    queries = (node.compiled_code,) if node.compiled_code and node.kind != "seed" else ()
    # An ephemeral model may have been a table once, and that table says nothing of it now.
    if found is None or not found.columns or node.ephemeral:
        return Table(node_id=node.id, queries=queries)
    address = found.metadata
    spellings = (address.database, address.schema_name, address.name)[-len(node.relation) :]
    relation = [
        held if held.lower() == part.lower() else part for part, held in zip(node.relation, spellings, strict=True)
    ]
    columns = [TableColumn(column.name, column.type or None, column.comment or None) for column in found.top_columns()]
    return Table(node_id=node.id, relation=tuple(relation), columns=tuple(columns), queries=queries)
