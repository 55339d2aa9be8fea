"""One request as a page meets it, and what a page can answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from onetruth.errors import UsageError
from onetruth.server.site.links import Links
from onetruth.server.site.viewer import Viewer


@dataclass(frozen=True)
class Visit:
    viewer: Viewer
    link: Links
    subject: str = ""
    given: Mapping[str, list[str]] = field(default_factory=dict)
    """The query's parameters, or the form's fields."""

    def one(self, name: str, otherwise: str = "") -> str:
        return next(iter(self.given.get(name, ())), "").replace("\r\n", "\n").strip() or otherwise

    def all(self, name: str) -> list[str]:
        return [value.strip() for value in self.given.get(name, ()) if value.strip()]

    def number(self, name: str, otherwise: int = 1) -> int:
        return whole_number(self.one(name)) if self.one(name) else otherwise


@dataclass(frozen=True)
class Page:
    template: str
    title: str
    values: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Done:
    """An action's answer: where to go, and what to say there."""

    address: str
    message: str


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        raise UsageError(f'"{text}" is not a whole number from 1 up.')
    return int(text)


def now() -> datetime:
    return datetime.now(UTC)
