"""A project on paper: files and dbt artifacts that a test writes itself, so that rules are tried without dbt."""

import hashlib
import re
import subprocess

from projects import Workshop

_CALL = re.compile(r"\{\{ (?:ref\('(\w+)'\)|source\('(\w+)', '(\w+)'\)) \}\}")
_SCHEMA = "https://schemas.getdbt.com/dbt/{}.json"


class Paper(Workshop):
    """It starts with the sources crm.people and web.orders."""

    def __init__(self, root, adapter="duckdb"):
        super().__init__(root)
        self.manifest = {"nodes": {}, "sources": {}, "metrics": {}, "semantic_models": {}, "exposures": {}}
        self.manifest["metadata"] = {
            "dbt_schema_version": _SCHEMA.format("manifest/v12"),
            "project_name": "paper",
            "adapter_type": adapter,
        }
        self.tables = {}
        self.write("onetruth.yml", "artifacts: target\n")
        self.table("crm", "people", id="BIGINT", email="VARCHAR", region="VARCHAR", _batch_id="BIGINT")
        self.table("web", "orders", id="BIGINT", person_id="BIGINT", buyer="VARCHAR", amount="DOUBLE", tax="DOUBLE")

    def table(self, system, name, **columns):
        node = self._node(f"source.paper.{system}.{name}", name, "models/sources.yml", columns)
        self.manifest["sources"][node["unique_id"]] = node | {"source_name": system, "schema": system}
        return self.save()

    def seed(self, name, **columns):
        node = self._node(f"seed.paper.{name}", name, f"seeds/{name}.csv", columns)
        self.manifest["nodes"][node["unique_id"]] = node
        return self.save()

    def model(self, name, sql, types=None, config=None, tests=(), **keys):
        """`types` are the built table's columns, and `tests` are pairs of a kind and a column."""
        parents = []

        def compiled(call):
            ids = [key for key in self.manifest["nodes"] if key.endswith(f".{call[1]}")]
            parents.append(ids[0] if call[1] else f"source.paper.{call[2]}.{call[3]}")
            return f"db.main.{call[1]}" if call[1] else f"db.{call[2]}.{call[3]}"

        node = self._node(f"model.paper.{name}", name, f"models/{name}.sql", types)
        node |= {"raw_code": sql, "compiled_code": _CALL.sub(compiled, sql), "depends_on": {"nodes": parents}}
        node |= {"config": {"materialized": "table", **(config or {})}, **keys}
        node["checksum"] = {"checksum": hashlib.sha256(sql.strip().encode()).hexdigest()}
        self.manifest["nodes"][node["unique_id"]] = node
        for kind, column, *severity in tests:
            self.manifest["nodes"][f"test.paper.{kind}_{name}_{column}"] = {
                "unique_id": f"test.paper.{kind}_{name}_{column}",
                "name": f"{kind}_{name}_{column}",
                "attached_node": node["unique_id"],
                "column_name": column,
                "test_metadata": {"name": kind},
                "config": {"severity": severity[0] if severity else "error"},
            }
        self.write(f"models/{name}.sql", sql.encode())
        return self.save()

    def drop(self, name):
        self.tables.pop(f"model.paper.{name}", None)
        del self.manifest["nodes"][f"model.paper.{name}"]
        return self.save()

    def measure(self, name, model, agg="sum", dimensions=(), **keys):
        """A simple metric over the model's column `amount`."""
        semantic = f"semantic_model.paper.{name}"
        self.manifest["semantic_models"][semantic] = {
            "unique_id": semantic,
            "name": name,
            "depends_on": {"nodes": [f"model.paper.{model}"]},
            "measures": [{"name": "amount", "agg": agg}],
            "dimensions": [{"name": dimension} for dimension in dimensions],
        }
        self.manifest["metrics"][f"metric.paper.{name}"] = {
            "unique_id": f"metric.paper.{name}",
            "name": name,
            "original_file_path": "models/metrics.yml",
            "type": "simple",
            "type_params": {"measure": {"name": "amount"}},
            "depends_on": {"nodes": [semantic]},
            **keys,
        }
        return self.save()

    def govern(self, text, file="all"):
        self.write(f"governance/{file}.yml", text)
        return self

    def save(self):
        metadata = {"dbt_schema_version": _SCHEMA.format("catalog/v1")}
        self.write("target/manifest.json", self.manifest)
        self.write("target/catalog.json", {"metadata": metadata, "nodes": self.tables})
        return self

    def found(self, rule):
        return self.check(rule=rule).findings

    def _node(self, key, name, file, columns):
        self.tables.pop(key, None)
        if columns:
            listed = {c: {"name": c, "type": kind, "index": n} for n, (c, kind) in enumerate(columns.items())}
            self.tables[key] = {"metadata": {}, "columns": listed}
        place = {"database": "db", "schema": "main", "original_file_path": file, "package_name": "paper"}
        return {"unique_id": key, "resource_type": key.partition(".")[0], "name": name, **place}


def git(root, *arguments):
    who = ("-c", "user.name=Tess", "-c", "user.email=tess@example.com", "-c", "commit.gpgsign=false")
    return subprocess.run(["git", *who, *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def commit(root):
    if not (root / ".git").exists():
        git(root, "init", "--initial-branch", "main")
    git(root, "add", "--all")
    git(root, "commit", "--allow-empty", "--message", "Change")
