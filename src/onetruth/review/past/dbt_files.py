"""A project's own dbt files and its settings, changed in memory until they are saved along with an `Edit`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import yaml

from onetruth.config import settings
from onetruth.config.editing import Changes, Entry, decoded, encoded, holding, values_in
from onetruth.config.generated import is_generated
from onetruth.errors import ConfigError
from onetruth.review.past.entries import YAML

PROJECT = "dbt_project.yml"

_NODE_PATHS = {"model-paths": "models", "seed-paths": "seeds", "snapshot-paths": "snapshots"}
_OTHER_PATHS = {"test-paths": "tests", "macro-paths": "macros", "analysis-paths": "analyses"}


class DbtFiles:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._found: dict[str, bytes] = {}
        self._now: dict[str, bytes | None] = {}
        for name in (PROJECT, settings.FILE):
            self._load(root / name)
        self.folders = {key: self._folders(key, usual) for key, usual in (_NODE_PATHS | _OTHER_PATHS).items()}
        for folder in (folder for folders in self.folders.values() for folder in folders):
            for path in sorted((root / folder).rglob("*")):
                self._load(path)

    def _folders(self, key: str, usual: str) -> list[str]:
        given = self.values(PROJECT).get(key)
        folders = [PurePosixPath(str(each)) for each in given] if isinstance(given, list) else [PurePosixPath(usual)]
        return [str(folder) for folder in folders if not folder.is_absolute() and ".." not in folder.parts]

    def _load(self, path: Path) -> None:
        if path.suffix in (*YAML, ".sql", ".py", ".csv") and path.is_file():
            name = path.relative_to(self._root).as_posix()
            if not is_generated(name, content := path.read_bytes()):
                self._found[name] = self._now[name] = content

    def names(self, *suffixes: str) -> list[str]:
        return [name for name, content in self._now.items() if content is not None and name.endswith(suffixes)]

    def node_file(self, node: str) -> tuple[str, str] | None:
        """The file that a model, seed or snapshot is named after, and the folder of its kind that it is in."""
        files = (name for name in self.names(".sql", ".py", ".csv") if PurePosixPath(name).stem.lower() == node)
        folders = [folder for key in _NODE_PATHS for folder in self.folders[key]]
        return next(((name, each) for name in files for each in folders if name.startswith(f"{each}/")), None)

    def text(self, name: str) -> str:
        """Empty for a file that is missing or is not Unicode."""
        with suppress(ValueError):
            return decoded(self._now.get(name) or b"")[1]
        return ""

    def set_text(self, name: str, text: str) -> None:
        if text != self.text(name):
            self._now[name] = encoded(decoded(self._now.get(name) or b"")[0], text) if text.strip() else None

    def values(self, name: str) -> Entry:
        with suppress(yaml.YAMLError, AttributeError):
            found = values_in(self.text(name))
            return found if isinstance(found, dict) else {}
        return {}

    def require_readable(self, name: str) -> None:
        try:
            values_in(decoded(self._now.get(name) or b"")[1])
        except (yaml.YAMLError, ValueError, AttributeError) as error:
            line = f":{mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
            raise ConfigError(f"{name}{line}: is not valid YAML, so nothing was changed. Mend it first.") from None

    def documents(self, mentioning: str) -> Iterator[tuple[str, Entry]]:
        """Each YAML file that mentions something, to be changed in place before the next is taken."""
        for name in (name for name in self.names(*YAML) if mentioning in self.text(name).lower()):
            self.require_readable(name)
            if values := self.values(name):
                yield name, values
                self.set_text(name, holding(self.text(name), values, name))

    def move(self, name: str, to: str) -> None:
        self._now[to], self._now[name] = self._now[name], None

    def mentions(self, pattern: str) -> Iterator[str]:
        for name in self.names(*YAML, ".sql", ".py"):
            lines = enumerate(self.text(name).splitlines(), 1)
            yield from (f"{name}:{number}" for number, line in lines if re.search(pattern, line, re.I))

    def changes(self) -> Changes:
        """New files come first, so that a crash cannot lose one that is being moved."""
        now = sorted(self._now.items(), key=lambda item: item[1] is None)
        return {name: (self._found.get(name), new) for name, new in now if new != self._found.get(name)}
