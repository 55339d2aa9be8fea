"""Resolves the names in a decision, and says where a name that fits nothing is written."""

import fnmatch
from collections.abc import Iterable
from dataclasses import dataclass, replace

from onetruth.artifacts.nodes import Node
from onetruth.catalog.compiling.draft import Draft
from onetruth.catalog.lookup import Lookup
from onetruth.catalog.model import ColumnId
from onetruth.config.governance import FOLDER, AssetColumn
from onetruth.config.labels import Tag
from onetruth.config.meaning import Attribute
from onetruth.errors import ConfigError, UsageError, suggest


@dataclass(frozen=True)
class References:
    """Each method gives None for a wrong name that is only worth a notice, and raises for any other."""

    draft: Draft
    lookup: Lookup
    place: str = FOLDER
    node: Node | None = None

    def at(self, key: str, name: str) -> "References":
        return replace(self, place=str(self.draft.facts.governance.places.get((key, name), FOLDER)))

    def of(self, node: Node) -> "References":
        return replace(self, place=node.properties_file, node=node)

    def refuse(self, problem: str) -> None:
        if self.node is None:
            raise ConfigError(f"{self.place}: {problem}")
        self.draft.object_to(self.node, f"{self.place}: {problem}")

    def asset(self, text: str) -> str | None:
        try:
            return self.lookup.asset(text)
        except UsageError as error:
            self.refuse(str(error))
        return None

    def matching(self, patterns: Iterable[str]) -> list[str]:
        found: list[str] = []
        for pattern in patterns:
            fitting = fnmatch.filter(self.draft.assets, pattern.lower()) if "*" in pattern else []
            found += fitting or filter(None, [self.asset(pattern)])
        return found

    def subject(self, text: str) -> tuple[str, str | None] | None:
        try:
            return self.lookup.subject(text)
        except UsageError as error:
            for name, column in self.lookup.readings(text):
                asset = self.draft.assets[name]
                if not asset.complete:
                    return name, asset.need(column).name
                if asset.properties.stale:
                    return name, column
            self.refuse(str(error))
        return None

    def column(self, text: str) -> ColumnId | None:
        asset, column = self.subject(text) or (None, None)
        if asset and column is None:
            self.refuse(f'"{text}" is an asset, and a column is needed here.')
        return (asset, column) if asset and column else None

    @property
    def attributes(self) -> dict[str, Attribute]:
        return self.draft.facts.governance.decisions.attributes()

    def attribute(self, text: str) -> str | None:
        if text.lower() in self.attributes:
            return text.lower()
        entities = [entity.name.lower() for entity in self.draft.facts.governance.decisions.entities]
        entity, dot, _ = text.lower().partition(".")
        if dot and entity not in entities:
            self.refuse(f'No entity is named "{entity}".{suggest(entity, entities)}')
        else:
            self.refuse(f'No attribute is named "{text}".{suggest(text, self.attributes)}')
        return None

    def tags_of(self, column: AssetColumn) -> tuple[Tag, ...]:
        attribute = self.attribute(column.attribute) if column.attribute else None
        return (*column.sensitivity, *(self.attributes[attribute].sensitivity if attribute else ()))
