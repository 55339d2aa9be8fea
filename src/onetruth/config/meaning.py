"""What the business talks about, and how sensitive it is."""

from collections.abc import Iterable
from datetime import date
from typing import Self

from pydantic import Field, model_validator

from onetruth.config.labels import Tag
from onetruth.values import Value


class Named(Value):
    """Something that can be renamed, and stay the same thing."""

    name: str
    id: str | None = None
    previous_names: tuple[str, ...] = ()


class Attribute(Named):
    definition: str | None = None
    approved_by: str | None = None
    """Who approved the definition."""
    deprecation_date: date | None = None
    """From this day it may be removed."""
    sensitivity: tuple[Tag, ...] = ()
    owner: str | None = None
    steward: str | None = None
    column: str | None = None
    """What its entity's asset calls it, if not `name`."""
    held: bool | None = None
    """False if its entity's asset lacks it. That needs saying only of a dbt model, whose columns no file lists."""
    inherited_from: str | None = None
    """The attribute that it is, as `entity.attribute`. It is worked out from `is-a`, and never written."""


class Entity(Named):
    description: str | None = None
    approved_by: str | None = None
    deprecation_date: date | None = None
    sensitivity: tuple[Tag, ...] = ()
    """Tags on every attribute."""
    owner: str | None = None
    steward: str | None = None
    key: tuple[str, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    domain: str | None = None
    asset: str | None = None
    """The one with a row for each of them. A mastered entity needs none."""
    label: str | None = None
    """The attribute or column that people know a record by. Without it, that is `name`."""

    def attribute(self, name: str) -> Attribute | None:
        return next((each for each in self.attributes if each.name.lower() == name.lower()), None)

    def in_full(self, attribute: Attribute) -> Attribute:
        """The attribute, with what it takes from its entity."""
        inherited = {
            "sensitivity": tuple(dict.fromkeys((*attribute.sensitivity, *self.sensitivity))),
            "owner": attribute.owner or self.owner,
            "steward": attribute.steward or self.steward,
        }
        return attribute.model_copy(update=inherited)


class Combination(Value):
    """Attributes that are harmless alone. Where they meet in one asset, their columns get `tag`."""

    name: str
    attributes: tuple[str, ...] = Field(min_length=2)
    tag: Tag


class License(Value):
    """Terms on content. What it covers is `licensed`, and so is everything made from that."""

    name: str
    description: str | None = None
    owner: str | None = None
    covers: tuple[str, ...] = ()
    """Assets, patterns of assets, or columns."""
    attributes: tuple[str, ...] = ()
    expires: date | None = None
    """The last day on which it may be read, in UTC."""
    redistribution: bool = False
    """Whether it may leave the company at all."""
    recipients: tuple[str, ...] = ()
    """Who may receive it even so."""

    def has_ended(self, today: date) -> bool:
        return self.expires is not None and self.expires < today

    @model_validator(mode="after")
    def _covers_something(self) -> Self:
        if not self.covers and not self.attributes:
            raise ValueError(f'the licence "{self.name}" covers nothing. Give it covers, or attributes.')
        return self


def attributes_of(entities: Iterable[Entity]) -> dict[str, Attribute]:
    return {f"{e.name}.{a.name}".lower(): e.in_full(a) for e in entities for a in e.attributes}
