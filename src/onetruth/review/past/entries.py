"""What one version of a file says of each named thing, and the names that a user may know that thing by."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import yaml

from onetruth.catalog.model import Asset
from onetruth.catalog.names import LAYERS
from onetruth.catalog.policy.patterns import current_names, fits
from onetruth.config.editing import Edit, Entry, decoded, name_of, values_in
from onetruth.config.editing_style import Style
from onetruth.config.governance import FOLDER
from onetruth.values import Value

DBT_KEYS = ("models", "seeds", "snapshots")
YAML = (".yml", ".yaml")

_INNER = {"entities": "attributes", "assets": "columns", "sources": "columns", "systems": "columns"}


class Difference(Value):
    field: str
    """Such as attributes.email.sensitivity."""
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Thing:
    kind: str
    """Its governance key, or "dbt" for a node's properties. What is inside it adds its own: entities.attributes."""
    file: str
    path: tuple[str, ...]
    """Keys and names by turns, as `Edit` takes them."""
    names: tuple[str, ...]
    """In lower case, and the usual one first."""
    earlier_names: frozenset[str]
    entry: Entry

    def continues(self, old: "Thing") -> bool:
        if self.kind != old.kind:
            return False
        if self.entry.get("id") and old.entry.get("id") and len(self.path) == 2:
            return bool(self.entry["id"] == old.entry["id"])
        return old.names[0] in (*self.names, *self.earlier_names) or self.names[0] in old.names

    def fields(self) -> dict[str, str]:
        return dict(_fields(self.entry, ""))


def is_governance(file: str) -> bool:
    return file.startswith(f"{FOLDER}/")


def is_yaml(file: str) -> bool:
    path = PurePosixPath(file)
    return path.suffix in YAML and not any(part.startswith(".") for part in path.parts)


def things_in(file: str, content: bytes) -> list[Thing] | None:
    """None if it is not YAML. An old file need not be valid by today's rules."""
    try:
        values = values_in(decoded(content)[1])
    except (yaml.YAMLError, ValueError, AttributeError, RecursionError):
        return None
    if not isinstance(values, dict):
        return []
    found: list[Thing] = []
    for key in values if is_governance(file) else DBT_KEYS:
        kind, inner = (key, _INNER.get(key)) if is_governance(file) else ("dbt", "columns")
        for entry in _entries(values.get(key)):
            versions = [f"{name_of(entry)}_v{each.get('v')}" for each in _mappings(entry.get("versions"))]
            names = tuple(spelling for name in (name_of(entry), *versions) for spelling in spellings(kind, name))
            earlier = frozenset(spelling for name in _earlier(entry) for spelling in spellings(kind, name))
            outer = Thing(kind, file, (key, name_of(entry)), names, earlier, entry)
            found += [outer, *(_inside(outer, inner, each) for each in _entries(entry.get(inner or "")) if inner)]
    return found


def _inside(outer: Thing, key: str, entry: Entry) -> Thing:
    own = name_of(entry).lower()
    names = tuple(f"{name}.{own}" for name in outer.names)
    ever = {f"{first}.{last}" for first in (*outer.names, *outer.earlier_names) for last in (own, *_earlier(entry))}
    path = (*outer.path, key, name_of(entry))
    return Thing(f"{outer.kind}.{key}", outer.file, path, names, frozenset(ever - set(names)), entry)


def spellings(kind: str, name: str) -> tuple[str, ...]:
    name = name.lower()
    if kind == "sources":
        table = name.replace(".", "__")
        return f"silver.{table}", f"bronze.{table}", table, name
    if kind == "systems":
        return f"external.{name}", name
    if kind in ("assets", "dbt", "code"):
        return (name, name.partition(".")[2]) if "." in name else (name, *(f"{layer}.{name}" for layer in LAYERS))
    return (name,)


def differences(before: Thing | None, after: Thing | None) -> list[Difference]:
    old, new = (thing.fields() if thing else {} for thing in (before, after))
    changed = (field for field in {**new, **old} if old.get(field) != new.get(field))
    return [Difference(field=field, before=old.get(field), after=new.get(field)) for field in changed]


def asset_entry_name(edit: Edit, asset: Asset) -> str:
    """An entry may name its asset without the layer or the version."""
    written = (name_of(entry) for entry in edit.entries("assets"))
    return next((name for name in written if fits(name, current_names(asset))), asset.name)


def _mappings(value: Any) -> list[Entry]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _entries(value: Any) -> list[Entry]:
    return [entry for entry in _mappings(value) if name_of(entry)]


def _earlier(entry: Entry) -> list[str]:
    names = entry.get("previous_names")
    return [str(name).lower() for name in names] if isinstance(names, list) else []


def _fields(entry: Entry, prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in entry.items():
        inner = _entries(value)
        if inner and len({name_of(each) for each in inner}) == len(value):
            for each in inner:
                yield from _fields(each, f"{prefix}{key}.{name_of(each)}.")
        elif isinstance(value, dict) and value:
            yield from _fields(value, f"{prefix}{key}.")
        else:
            yield prefix + key, str(value) if isinstance(value, str) else Style().inline(value)
