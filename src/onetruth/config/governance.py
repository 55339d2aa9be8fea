"""The decisions in `governance/**/*.yml`, gathered into one value."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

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
    owner: str | None = None
    key: tuple[str, ...] = ()
    attributes: tuple[Attribute, ...] = ()


class Declassification(Value):
    tags: tuple[Tag, ...]
    reason: str
    by: str


class AssetColumn(Value):
    name: str
    attribute: str | None = None
    sensitivity: tuple[Tag, ...] = ()
    declassify: Declassification | None = None


class AssetDecisions(Value):
    name: str
    owner: str | None = None
    tier: Tier | None = None
    certified: bool | None = None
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
    roles: tuple[Role, ...] = ()
    users: tuple[User, ...] = ()
    row_policies: tuple[RowPolicy, ...] = ()


@dataclass(frozen=True)
class Governance:
    decisions: Decisions = field(default_factory=Decisions)
    places: Mapping[tuple[str, str], Place] = field(default_factory=dict)
    """Where each entry is written, by its key and its name: ("sources", "crm.customers")."""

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
