"""The decisions in `governance/**/*.yml`, gathered into one value."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from onetruth.config.labels import Tag, Tier
from onetruth.config.sources import Source
from onetruth.config.yaml_files import Place, read_yaml
from onetruth.errors import ConfigError, UsageError, suggest
from onetruth.values import Value

FOLDER = "governance"


class Attribute(Value):
    name: str
    definition: str | None = None
    sensitivity: tuple[Tag, ...] = ()


class Entity(Value):
    name: str
    description: str | None = None
    owner: str | None = None
    steward: str | None = None
    key: tuple[str, ...] = ()
    attributes: tuple[Attribute, ...] = ()


class Declassification(Value):
    tags: tuple[Tag, ...]
    reason: str
    by: str


class AssetColumn(Value):
    name: str
    description: str | None = None
    attribute: str | None = None
    sensitivity: tuple[Tag, ...] = ()
    declassify: Declassification | None = None
    inputs: tuple[str, ...] | None = None
    """The columns that its value reads, where no SQL says so. An empty list declares a constant."""
    calculation: str | None = None


class AssetDecisions(Value):
    name: str
    description: str | None = None
    owner: str | None = None
    steward: str | None = None
    domain: str | None = None
    tier: Tier | None = None
    certified: bool | None = None
    sensitivity: tuple[Tag, ...] = ()
    """Tags on every column."""
    filters: tuple[str, ...] | None = None
    """The columns that choose or group its rows, where no SQL says so."""
    columns: tuple[AssetColumn, ...] = ()


class Product(Value):
    """Assets that are offered together. They take its owner, steward and domain unless they have their own."""

    name: str
    description: str | None = None
    owner: str | None = None
    steward: str | None = None
    domain: str | None = None
    assets: tuple[str, ...] = ()


class System(Value):
    """Something outside the project that feeds it or reads from it. It is the asset `external.<name>`."""

    name: str
    kind: Literal["spreadsheet", "api", "dashboard", "application"]
    description: str | None = None
    owner: str | None = None
    steward: str | None = None
    domain: str | None = None
    url: str | None = None
    reads: tuple[str, ...] = ()
    """Assets or columns."""
    feeds: tuple[str, ...] = ()
    """Assets. Each of their columns that has the name of one of the system's is a copy of it."""
    columns: tuple[AssetColumn, ...] = ()


class Role(Value):
    name: str
    inherits: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    unmask: tuple[Tag, ...] = ()
    entitlements: tuple[str, ...] = ()


class User(Value):
    name: str
    roles: tuple[str, ...] = ()
    attributes: Mapping[str, tuple[str, ...]] = {}


class RowPolicy(Value):
    name: str
    assets: tuple[str, ...]
    column: str
    attribute: str
    exempt: tuple[str, ...] = ()


class Decisions(Value):
    """What one file holds, and what they all hold together. Each key is a list of named entries."""

    sources: tuple[Source, ...] = ()
    entities: tuple[Entity, ...] = ()
    assets: tuple[AssetDecisions, ...] = ()
    products: tuple[Product, ...] = ()
    systems: tuple[System, ...] = ()
    roles: tuple[Role, ...] = ()
    users: tuple[User, ...] = ()
    row_policies: tuple[RowPolicy, ...] = ()

    def attributes(self) -> dict[str, Attribute]:
        """Every attribute, by `entity.attribute` in lower case."""
        return {f"{e.name}.{attribute.name}".lower(): attribute for e in self.entities for attribute in e.attributes}


@dataclass(frozen=True)
class Governance:
    decisions: Decisions = field(default_factory=Decisions)
    places: Mapping[tuple[str, str], Place] = field(default_factory=dict)
    """Where each entry is written, by its key and its name: ("sources", "crm.customers")."""

    def file_of(self, key: str, name: str) -> str | None:
        place = self.places.get((key, name))
        return place.file if place else None

    def source(self, name: str) -> Source:
        sources = {source.name: source for source in self.decisions.sources}
        if name not in sources:
            hint = suggest(name, sources) or " Draft one with: onetruth source add FILE"
            raise UsageError(f'No source is named "{name}".{hint}')
        return sources[name]


def governance_files(root: Path) -> list[Path]:
    found = (root / FOLDER).rglob("*")
    return sorted(path for path in found if path.suffix in (".yml", ".yaml") and not path.name.startswith("."))


def load_governance(root: Path) -> Governance:
    merged: dict[str, list[Value]] = {key: [] for key in Decisions.model_fields}
    places: dict[tuple[str, str], Place] = {}
    taken: dict[tuple[str, str], Place] = {}
    for path in governance_files(root):
        document = read_yaml(root, path, Decisions)
        for key, entries in merged.items():
            for index, entry in enumerate(getattr(document.value, key)):
                place = document.place(key, index)
                identity = (key, entry.silver if isinstance(entry, Source) else entry.name.lower())
                if identity in taken:
                    raise ConfigError(f'{place}: "{entry.name}" is in {key} twice. The other is at {taken[identity]}.')
                taken[identity] = places[key, entry.name] = place
                entries.append(entry)
    return Governance(Decisions.model_validate(merged), places)
