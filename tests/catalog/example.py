"""The project in project/, built once by real dbt, and the Catalogs that tests compile from it."""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from onetruth.catalog.model import Catalog, full_name
from onetruth.catalog.names import asset_name
from onetruth.cataloging.attached import attached_catalog
from onetruth.cataloging.released import BuiltAsset, LandedBatch, compile_release_catalog
from onetruth.config.governance import load_governance
from onetruth.config.settings import Settings
from onetruth.engines.columns import Column

PROJECT = Path(__file__).parent / "project"
NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)

_COMMANDS = {"parsed": "parse", "full": "build --exclude-resource-type test", "docs": "docs generate"}

BATCHES = (
    LandedBatch(
        id=1,
        source="crm.people",
        file="landing/people/a.csv",
        loaded_at=NOON,
        rows=1,
        headers={"id": "ID", "email": "E-Mail", "region": "Region", "born": "Born", "changed_at": "Changed"},
        bronze_columns={"id": "id", "email": "e_mail", "region": "region", "born": "born", "changed_at": "changed"},
    ),
    *(
        LandedBatch(
            id=number,
            source="web.sales",
            file=f"landing/sales/{number}.json",
            loaded_at=NOON,
            rows=1,
            headers={"amount": "Amount"},
            bronze_columns=dict.fromkeys(["id", "person_id", "amount", "currency", "sold_on"], "_payload"),
        )
        for number in (2, 3)
    ),
)


@cache
def _scratch() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="onetruth-catalog-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@cache
def target() -> Path:
    root = Path(shutil.copytree(PROJECT, _scratch() / "store"))
    environment = os.environ | {"DO_NOT_TRACK": "1", "DBT_PROFILES_DIR": str(root)}
    for copy, command in _COMMANDS.items():
        dbt = [sys.executable, "-m", "dbt.cli.main", *command.split()]
        done = subprocess.run(dbt, cwd=root, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-1000:]
        shutil.copy(root / "target/manifest.json", root / f"target/{copy}.json")
    return root / "target"


def artifact(name: str) -> dict:
    return json.loads((target() / f"{name}.json").read_text())


def write_artifacts(manifest: dict, warehouse: dict | None) -> Path:
    folder = Path(tempfile.mkdtemp(dir=_scratch()))
    (folder / "manifest.json").write_text(json.dumps(manifest))
    if warehouse:
        (folder / "catalog.json").write_text(json.dumps(warehouse))
    return folder


def _root(more: str, own: str | None) -> Path:
    root = Path(tempfile.mkdtemp(dir=_scratch()))
    (root / "governance").mkdir()
    (root / "governance/store.yml").write_text(own if own is not None else governance_text())
    (root / "governance/with_more.yml").write_text(more)
    return root


def governance_text() -> str:
    return (PROJECT / "governance/store.yml").read_text()


def attach(more: str = "", artifacts: Path | None = None, own: str | None = None) -> Catalog:
    """`more` is another governance file, and `own` replaces the project's."""
    root = _root(more, own)
    return attached_catalog(root, artifacts or target(), _scratch() / "cache", load_governance(root), Settings())


def columns(*names: str) -> tuple[Column, ...]:
    return tuple(Column(name=name, type="VARCHAR") for name in names)


@cache
def built() -> dict[str, BuiltAsset]:
    """What a run hands over after a full build and an incremental one."""
    warehouse, full, latest = artifact("catalog"), artifact("full")["nodes"], artifact("docs")["nodes"]
    stamps = columns("_batch_id", "_loaded_at")
    found = {
        "bronze.crm__people": {"columns": columns("id", "e_mail", "region", "born", "changed", "note") + stamps},
        "bronze.web__sales": {"columns": columns("_payload", "_row_hash") + stamps},
    }
    for key, table in (warehouse["nodes"] | warehouse["sources"]).items():
        facts = {
            "relation": [table["metadata"][part] for part in ("database", "schema", "name")],
            "columns": tuple(Column(name=name, type=column["type"]) for name, column in table["columns"].items()),
        }
        if node := latest.get(key):
            version = node.get("version") and str(node["version"])
            name = asset_name(node["resource_type"], node["name"], version, node["original_file_path"], None, {})
            sql = node.get("compiled_code") if node.get("language") == "sql" else None
            first = full[key]["compiled_code"] if node["config"]["materialized"] == "incremental" else None
            found[name] = facts | {"node_id": key, "sql": sql, "full_sql": first}
        elif "bank" not in key:
            found[f"silver.{'__'.join(key.split('.')[2:])}"] = facts | {"columns": facts["columns"] + stamps}
    return {name: BuiltAsset(name=name, run_id="run-1", built_at=NOON, **facts) for name, facts in found.items()}


def changed(name: str, **changes: object) -> dict[str, BuiltAsset]:
    return {name: built()[name].model_copy(update=changes)}


def release(
    more: str = "",
    changes: dict[str, BuiltAsset | None] | None = None,
    previous: Catalog | None = None,
    manifest: dict | None = None,
    own: str | None = None,
    cache: Path | None = None,
) -> Catalog:
    """`changes` replaces built assets, or with None leaves them out."""
    root = _root(more, own)
    file = write_artifacts(manifest, None) / "manifest.json" if manifest else target() / "parsed.json"
    assets = list(filter(None, (built() | (changes or {})).values()))
    governance = load_governance(root)
    return compile_release_catalog(
        root, cache or _scratch() / "cache", file, assets, BATCHES, governance, Settings(), previous
    )


attached = cache(attach)
released = cache(release)


def column(catalog: Catalog, name: str):
    asset, _, last = name.rpartition(".")
    return catalog.columns_by_id()[asset, last]


def inputs(catalog: Catalog, name: str) -> set[str]:
    asset = name.rpartition(".")[0]
    return {full_name(edge.origin) for edge in column(catalog, name).edges if edge.origin[0] != asset}


def tags(catalog: Catalog, name: str) -> set[str]:
    return set(column(catalog, name).tags)


def filters(catalog: Catalog, asset: str) -> set[str]:
    return {full_name(origin) for origin, _ in catalog.assets[asset].filters}
