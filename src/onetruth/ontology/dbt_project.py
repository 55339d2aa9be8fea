"""What a dbt project's files say, read without starting dbt."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from onetruth.config.dbt_tags import dbt_files
from onetruth.config.generated import FOLDER
from onetruth.errors import ConfigError

PROPERTIES = "_ontology.yml"
_NODES = (".sql", ".py", ".csv")


class DbtProject:
    def __init__(self, root: Path) -> None:
        self.root = root
        if not (root / "dbt_project.yml").is_file():
            raise ConfigError(f"{root} has no dbt_project.yml. Start a project with: onetruth init")
        self._settings = _read(root / "dbt_project.yml")
        self.models, self.macros = self._folder("model-paths", "models"), self._folder("macro-paths", "macros")
        """The generated folders. dbt reads a macro only under its macro paths."""

    def _folder(self, key: str, usual: str) -> str:
        listed = self._settings.get(key) or [usual]
        folder = PurePosixPath(str(listed[0] if isinstance(listed, list) else listed))
        if folder.is_absolute() or ".." in folder.parts or "{" in str(folder):
            raise ConfigError(f"dbt_project.yml: the first of {key} must be a plain folder inside the project.")
        return str(folder / FOLDER)

    @cached_property
    def _own_files(self) -> list[Path]:
        return dbt_files(self.root)

    @cached_property
    def _files(self) -> list[Path]:
        packages = (path.parent for path in self._packages.glob("*/dbt_project.yml"))
        return [*self._own_files, *(file for package in packages for file in dbt_files(package))]

    @property
    def _packages(self) -> Path:
        return self.root / str(self._settings.get("packages-install-path", "dbt_packages"))

    @property
    def awaits_packages(self) -> bool:
        """Whether it has models that cannot be seen until dbt installs them."""
        listed = any(_read(self.root / name).get("packages") for name in ("packages.yml", "dependencies.yml"))
        return listed and not any(self._packages.glob("*/dbt_project.yml"))

    @cached_property
    def stems(self) -> dict[str, str]:
        """The names of its models', seeds' and snapshots' files, by their lower case."""
        return {path.stem.lower(): path.stem for path in self._files if path.suffix in _NODES}

    @cached_property
    def _properties(self) -> dict[Path, bytes]:
        generated = self.root / self.models / PROPERTIES
        found = (path for path in self._files if path.suffix in (".yml", ".yaml") and path != generated)
        return {path: path.read_bytes().lower() for path in found if path.is_file()}

    def entries(self, key: str, mentioning: str) -> Iterator[dict[str, Any]]:
        """The entries under a key of the properties files, from those in which a word occurs."""
        for path, content in self._properties.items():
            if mentioning.lower().encode() in content:
                yield from named(_read(path).get(key))

    def snapshot_block(self, name: str) -> bool:
        wanted = f"snapshot {name}".lower().encode()
        return any(wanted in path.read_bytes().lower() for path in self._files if path.suffix == ".sql")


def named(entries: object) -> list[dict[str, Any]]:
    listed = entries if isinstance(entries, list) else []
    return [entry for entry in listed if isinstance(entry, dict) and isinstance(entry.get("name"), str)]


def _read(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except FileNotFoundError:
        return {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ConfigError(f"{path}:{mark.line + 1 if mark else 1}: not valid YAML.") from None
    return content if isinstance(content, dict) else {}
