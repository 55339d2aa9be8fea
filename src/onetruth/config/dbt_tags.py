"""The tags in a dbt project's own YAML, read without dbt so that a new one protects before any run."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import yaml

from onetruth.config.governance import AssetColumn, AssetDecisions
from onetruth.config.labels import Tag
from onetruth.errors import ConfigError

_FOLDERS = {"model-paths": "models", "seed-paths": "seeds", "snapshot-paths": "snapshots"}


def dbt_files(root: Path) -> list[Path]:
    """The files under the project's folders of models, seeds and snapshots."""
    project = _load(root, root / "dbt_project.yml")
    folders = (root / str(folder) for key, usual in _FOLDERS.items() for folder in _list(project.get(key, usual)))
    return sorted(Path(within, name) for folder in folders for within, _, names in os.walk(folder) for name in names)


def dbt_tags(root: Path, properties: list[Path]) -> Iterator[AssetDecisions]:
    for path in properties:
        if not any(word in path.read_bytes() for word in (b"sensitivity", b"attribute")):
            continue
        content = _load(root, path)
        nodes = [(node["name"], node) for key in ("models", "seeds", "snapshots") for node in _named(content, key)]
        for source in _named(content, "sources"):
            nodes += [(f"{source['name']}__{table['name']}", table) for table in _named(source, "tables")]
        for name, node in nodes:
            versions = (version for version in _list(node.get("versions")) if isinstance(version, dict))
            columns = (column for holder in (node, *versions) for column in _named(holder, "columns"))
            tagged = [
                AssetColumn(name=c["name"].strip('"`'), sensitivity=_tags(c), attribute=_attribute(c)) for c in columns
            ]
            yield AssetDecisions(name=name, sensitivity=_tags(node), columns=tuple(tagged))


def _load(root: Path, path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except FileNotFoundError:
        return {}
    except yaml.YAMLError:
        raise ConfigError(f"{os.path.relpath(path, root)}: not valid YAML, so its tags cannot be told.") from None
    return content if isinstance(content, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _named(holder: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [entry for entry in _list(holder.get(key)) if isinstance(entry, dict) and isinstance(entry.get("name"), str)]


def _meta(entry: dict[str, Any], key: str) -> list[Any]:
    metas = (holder.get("meta") for holder in (entry.get("config"), entry) if isinstance(holder, dict))
    return [value for meta in metas if isinstance(meta, dict) for value in _list(meta.get(key))]


def _tags(entry: dict[str, Any]) -> tuple[Tag, ...]:
    return tuple(tag for tag in _meta(entry, "sensitivity") if tag in get_args(Tag))


def _attribute(entry: dict[str, Any]) -> str | None:
    return next((name for name in _meta(entry, "attribute") if isinstance(name, str)), None)
