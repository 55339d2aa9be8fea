"""Finds the file and line at which a subject is described."""

import re
from functools import cache

from onetruth.catalog.model import Asset, Metric
from onetruth.config.yaml_files import Place
from onetruth.rules.evidence import Evidence, Fault
from onetruth.rules.subjects import Subject, package_of

_NAME = re.compile(r"""\bname["']?[ \t]*:[ \t]*["']?([\w.-]+)""")
_KEYS = {"entity": "entities", "attribute": "entities", "product": "products"}


class Places:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._entries = {(key, name.lower()): place for (key, name), place in evidence.governance.places.items()}
        self._names_in = cache(self._read)

    def of(self, fault: Fault, subject: Subject) -> Place:
        if fault.line and isinstance(subject.thing, Asset) and subject.thing.file:
            return Place(self._in_package(subject, subject.thing.file), fault.line)
        return fault.place or self.described(subject)

    def described(self, subject: Subject) -> Place:
        thing = subject.thing
        if isinstance(thing, Asset):
            return self._asset(subject, thing)
        if isinstance(thing, Metric):
            return self._named(self._in_package(subject, thing.file or ""), thing.name)
        name = subject.name.partition(":")[2]
        if subject.kind != "attribute":
            return self._entries[_KEYS[subject.kind], name]
        entity = self._entries["entities", name[: -len(thing.name) - 1]]
        return self._named(entity.file, thing.name, after=entity.line)

    def _asset(self, subject: Subject, asset: Asset) -> Place:
        names = [name for full in filter(None, (asset.name, asset.alias)) for name in (full, full.partition(".")[2])]
        keys = [("sources", (asset.source or "").lower()), *(("assets", name) for name in names)]
        keys += [("systems", names[1])] if asset.kind == "external" else []
        if found := next(filter(None, map(self._entries.get, keys)), None):
            return found
        node = self._evidence.node(asset)
        file = self._in_package(subject, (node.properties_file if node else asset.file) or "dbt_project.yml")
        parts = (asset.node_id or "").split(".")
        if asset.kind == "source" and len(parts) > 3:
            return self._named(file, parts[3], after=self._named(file, parts[2]).line)
        return self._named(file, parts[2] if len(parts) > 2 else "")

    def _in_package(self, subject: Subject, file: str) -> str:
        package = package_of(self._evidence, subject)
        return f"dbt_packages/{package}/{file}" if package else file

    def _named(self, file: str, name: str, after: int | None = None) -> Place:
        """A column may have the name of a model, and stands further to the right."""
        found = self._names_in(file).get(name.lower(), ())
        if after is not None:
            return Place(file, next((line for _, line in found if line >= after), after))
        return Place(file, min(found, default=(0, 1))[1])

    def _read(self, file: str) -> dict[str, list[tuple[int, int]]]:
        """For each name in a YAML file, the columns and lines where it stands."""
        found: dict[str, list[tuple[int, int]]] = {}
        try:
            text = (self._evidence.root / file).read_text(errors="replace") if file.endswith(("yml", "yaml")) else ""
        except OSError:
            return found
        for number, line in enumerate(text.split("\n"), 1):
            for name in _NAME.finditer(line) if "name" in line else ():
                found.setdefault(name[1].lower(), []).append((name.start(), number))
        return found
