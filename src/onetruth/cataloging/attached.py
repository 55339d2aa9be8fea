"""The Catalog of a project on any warehouse, from manifest.json and catalog.json alone."""

from pathlib import Path

from onetruth.catalog.model import Catalog
from onetruth.catalog.stored import dump_catalog, load_catalog
from onetruth.cataloging.cache import Cache
from onetruth.cataloging.versions import code_stamp, file_stamp, git_commit
from onetruth.config.governance import Governance
from onetruth.config.settings import Settings
from onetruth.errors import ConfigError
from onetruth.values import digest

SPARE_CATALOGS = 3


def attached_catalog(
    root: Path, artifacts: Path, cache: Path | None, governance: Governance, settings: Settings
) -> Catalog:
    manifest, warehouse = artifacts / "manifest.json", artifacts / "catalog.json"
    stamps = file_stamp(manifest), file_stamp(warehouse)
    if stamps[0] is None:
        raise ConfigError(_no_manifest(artifacts))
    if cache and cache.resolve().is_relative_to(artifacts.resolve()):
        cache = None
    catalogs = Cache(cache / "catalogs" if cache else None)
    code = code_stamp("artifacts", "catalog", "cataloging", "config", "lineage")
    key = digest(code, stamps, governance.decisions, sorted(governance.places.items()), settings.layers)
    if stored := catalogs.get(key):
        catalog = load_catalog(stored)
    else:
        from onetruth.cataloging.from_artifacts import compile_artifacts  # a warm call loads no compiler

        catalog = compile_artifacts(manifest, warehouse if stamps[1] else None, cache, governance, settings)
        catalogs.put(key, dump_catalog(catalog).encode())
        catalogs.trim({key}, SPARE_CATALOGS)
    return catalog.model_copy(update={"git_commit": git_commit(root)})


def _no_manifest(artifacts: Path) -> str:
    if file_stamp(artifacts) is None:
        return f"{artifacts}: no such folder. Name the folder that holds dbt's manifest.json, usually target."
    if not artifacts.is_dir():
        return f"{artifacts}: is a file. Name the folder that holds dbt's manifest.json: {artifacts.parent}"
    if file_stamp(artifacts / "target" / "manifest.json"):
        return f"{artifacts}: has no manifest.json. Did you mean {artifacts / 'target'}?"
    return f"{artifacts}: has no manifest.json. Write it with: dbt docs generate"
