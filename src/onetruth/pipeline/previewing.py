"""The project as its files stand, with the models that are not built yet, whichever way in was taken."""

import json
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from onetruth.catalog.model import Catalog
from onetruth.catalog.stored import collector_paused, dump_catalog, load_catalog
from onetruth.cataloging.cache import Cache
from onetruth.cataloging.folders import attached_cache, own_folder
from onetruth.cataloging.versions import code_stamp, file_stamp, git_commit
from onetruth.config.governance import Governance, load_governance
from onetruth.config.settings import Settings, load_settings
from onetruth.errors import ConfigError, UsageError
from onetruth.pipeline.coding import cached_code
from onetruth.rules.evidence import Evidence
from onetruth.values import digest

if TYPE_CHECKING:
    from onetruth.artifacts.manifest import Manifest
    from onetruth.lake.store import Lake
    from onetruth.pipeline.sketches import Sketched
    from onetruth.state.records import Release

SPARE_CATALOGS = 3


def preview(
    root: Path,
    progress: Callable[[str], None],
    *,
    tree: Path | None = None,
    artifacts: Path | None = None,
    variables: Mapping[str, Any] | None = None,
) -> Evidence:
    """`tree` holds the files to read in place of those in `root`, such as a commit's."""
    files = tree or root
    settings, governance = load_settings(files), load_governance(files)
    if folder := artifacts or (files / settings.artifacts if settings.artifacts else None):
        if variables:
            raise UsageError("dbt's artifacts are compiled already. Leave out --vars.")
        return _attached(root, files, root / folder, governance, settings)
    if not (files / "dbt_project.yml").is_file():
        raise ConfigError(
            f"{files} has no dbt_project.yml. Start a project with `onetruth init`, "
            "or name a folder with dbt's manifest.json and catalog.json: --artifacts target"
        )
    return _own(root, files, governance, settings, variables or {}, progress)


def _attached(root: Path, tree: Path, artifacts: Path, governance: Governance, settings: Settings) -> Evidence:
    from onetruth.cataloging.attached import attached_catalog

    folder, file = attached_cache(root, artifacts), artifacts / "manifest.json"
    catalog = attached_catalog(root, artifacts, folder, governance, settings)

    def compiled() -> tuple["Manifest", dict[str, str]]:
        from onetruth.artifacts.manifest import read_manifest

        with collector_paused():
            manifest = read_manifest(file)
        queried = (node for node in manifest.nodes.values() if node.language == "sql" and node.kind != "seed")
        return manifest, {node.id: node.compiled_code for node in queried if node.compiled_code}

    key = digest(file_stamp(file))
    return Evidence(tree, catalog, governance, lambda: cached_code(folder, key, settings, compiled), attached=True)


def _own(
    root: Path,
    tree: Path,
    governance: Governance,
    settings: Settings,
    variables: Mapping[str, Any],
    progress: Callable[[str], None],
) -> Evidence:
    from onetruth.lake.store import Lake
    from onetruth.pipeline.sketches import Sketches
    from onetruth.state import releases
    from onetruth.state.records import PRODUCTION

    own_folder(root)
    lake = Lake(root)
    sketches = Sketches(lake.cache, tree, governance, settings, variables, datetime.now(UTC))

    def afresh() -> tuple[str, bytes, "Sketched"]:
        from onetruth.pipeline.sketching import sketch

        return sketch(lake, sketches, progress)

    key, fresh = sketches.find(), None
    if key is None:
        key, text, sketched = afresh()
        fresh = (text, sketched)

    @cache
    def read() -> tuple["Manifest", "Sketched"]:
        from onetruth.artifacts.manifest import Manifest

        text, sketched = fresh or sketches.read(key) or afresh()[1:]
        with collector_paused():
            return Manifest.model_validate(json.loads(text)), sketched

    def compiled() -> tuple["Manifest", dict[str, str]]:
        manifest, sketched = read()
        return manifest, {t.node_id: t.queries[-1] for t in sketched.tables if t.node_id and t.queries}

    release = releases.current(lake.state, PRODUCTION) if lake.exists else None
    catalogs = Cache(lake.cache / "preview" / "catalogs")
    stamp = code_stamp("artifacts", "catalog", "cataloging", "config", "lineage")
    whole = digest(stamp, key, release and release.catalog, governance.decisions, sorted(governance.places.items()))
    if not fresh and (stored := catalogs.get(whole)):
        catalog = load_catalog(stored)
    else:
        catalog = _compile(lake, release, *read(), governance, settings)
        catalogs.put(whole, dump_catalog(catalog).encode())
        catalogs.trim({whole}, SPARE_CATALOGS)
    catalog = catalog.model_copy(update={"git_commit": git_commit(root)})
    return Evidence(tree, catalog, governance, lambda: cached_code(lake.cache, key, settings, compiled))


def _compile(
    lake: "Lake",
    release: "Release | None",
    manifest: "Manifest",
    sketched: "Sketched",
    governance: Governance,
    settings: Settings,
) -> Catalog:
    from onetruth.catalog.compiling.facts import Facts, Table, TableColumn
    from onetruth.catalog.compiling.passes import compile_catalog
    from onetruth.cataloging.tracer import CachedTracer
    from onetruth.lake.catalogs import read_catalog
    from onetruth.state import releases

    previous = load_catalog(read_catalog(lake, release.catalog)) if release else None
    held = releases.contents(lake.state, release).assets if release else {}
    tables = []
    for table in sketched.tables:
        old = held.get(table.name)
        built = old.model_dump(include={"run_id", "built_at", "batches", "appended"}) if old else {}
        columns = None if table.columns is None else tuple(TableColumn(*column) for column in table.columns)
        known = built if old and old.stamp == table.stamp else {}
        tables.append(
            Table(table.name, table.node_id, table.relation, columns, table.queries, unseen=table.unseen, **known)
        )
    # A batch says which Bronze column each Silver one is made from, but only under the contract that it landed with.
    landed = {table.name for table in tables if table.columns and (table.name or "").startswith("bronze.")}
    sources = {source.name for source in governance.decisions.sources if source.bronze in landed}
    batches = [batch for batch in previous.batches if batch.source in sources] if previous else []
    tracer = CachedTracer(lake.cache / "lineage")
    facts = Facts(manifest, tables, governance, settings, tracer, batches=batches, previous=previous)
    catalog = compile_catalog(facts)
    return catalog.model_copy(update={"notices": (*sketched.notices, *catalog.notices)})
