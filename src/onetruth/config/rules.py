"""How stewards tune the rules, and their waivers."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from onetruth.config.labels import Layer, Tier
from onetruth.values import Value

Severity = Literal["error", "warning", "advice"]
Action = Literal["build", "release", "merge", "approve", "accept", "import"]
SubjectKind = Literal["source", "seed", "model", "snapshot", "external", "entity", "attribute", "product", "metric"]


class Scope(Value):
    """What a rule applies to. A key that is not given leaves nothing out."""

    kinds: tuple[SubjectKind, ...] | None = None
    layers: tuple[Layer, ...] | None = None
    tiers: tuple[Tier, ...] | None = None
    domains: tuple[str, ...] | None = None
    include: tuple[str, ...] | None = None
    """Names, or patterns such as gold.*."""
    exclude: tuple[str, ...] = ()
    packages: bool = True
    """Whether it applies to what an installed dbt package defines."""


class RuleDecisions(Value):
    """Tunes the shipped rule of this name, or with `sql` or `python` adds a rule."""

    name: str = Field(pattern=r"^[\w-]+$")
    enabled: bool = True
    criteria: str | None = None
    remedy: str | None = None
    severity: Severity | None = None
    blocks: tuple[Action, ...] | None = None
    scope: Scope = Scope()
    options: Mapping[str, str | tuple[str, ...] | Mapping[str, str]] = {}
    sql: str | None = None
    python: str | None = None

    @field_validator("python")
    @classmethod
    def _file_and_function(cls, text: str | None) -> str | None:
        if text is not None and not re.fullmatch(r".+\.py:\w+", text):
            raise ValueError(f'"{text}" does not name a file and its function. Write it like rules/naming.py:check.')
        return text

    @model_validator(mode="after")
    def _one_check(self) -> Self:
        if self.sql and self.python:
            raise ValueError(f'the rule "{self.name}" has both sql and python. Keep one.')
        if (self.sql or self.python) and not self.criteria:
            raise ValueError(f'the rule "{self.name}" needs criteria: one sentence that says what must hold.')
        return self


class Waiver(Value):
    """Lets one rule's findings on a subject pass, for a time."""

    rule: str
    subject: str
    """A name, or a pattern such as gold.legacy_*."""
    reason: str = Field(pattern=r"\S")
    by: str = Field(pattern=r"\S")
    expires: date
    """The last day on which it holds, in UTC."""

    @property
    def name(self) -> str:
        return f"{self.rule} on {self.subject}"
