"""Who may read what, and within what limits."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from onetruth.config.labels import MASKING, Tag
from onetruth.config.monitoring import Budget
from onetruth.config.units import Size
from onetruth.values import Value

MaskKind = Literal["redact", "null", "hash", "last_four", "year"]
Duty = Literal["edit", "steward"]
OneOrMore = Annotated[tuple[str, ...], BeforeValidator(lambda given: (given,) if isinstance(given, str) else given)]


class Limits(Value):
    """For one query."""

    seconds: float | None = Field(default=None, gt=0)
    rows: int | None = Field(default=None, ge=1)
    memory: Size | None = None


class Workload(Value):
    name: str
    team: str | None = None
    limits: Limits = Limits()
    budget: Budget | None = None
    builds: tuple[str, ...] = ()
    """Assets, or patterns of them, whose builds count as this workload's."""


class Role(Value):
    name: str
    description: str | None = None
    inherits: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    """Assets, patterns such as gold.*, domain:NAME and product:NAME."""
    write: tuple[str, ...] = ()
    """What its members may add to over HTTP: collectors, and governance.lineage_events."""
    duties: tuple[Duty, ...] = ()
    """What its members may do on the catalog site, beyond reading."""
    unmask: tuple[Tag, ...] = ()
    entitlements: tuple[str, ...] = ()
    limits: Limits = Limits()
    workloads: tuple[str, ...] = ()
    """Those that its members may query under. The first is their default."""


class User(Value):
    name: str
    roles: tuple[str, ...] = ()
    team: str | None = None
    attributes: Mapping[str, OneOrMore] = {}


class RowPolicy(Value):
    name: str
    description: str | None = None
    assets: tuple[str, ...] = Field(min_length=1)
    column: str
    attribute: str
    exempt: tuple[str, ...] = ()
    """Roles."""


class Mask(Value):
    """What stands in for a value that a user may not unmask."""

    name: str
    tag: Tag
    # YAML reads an unquoted null as no value.
    show: MaskKind = "null"
    attributes: tuple[str, ...] = ()
    """Only for columns of these attributes, if any are given."""
    roles: tuple[str, ...] = ()
    """Only for members of these roles, if any are given."""

    @property
    def rank(self) -> tuple[bool, bool]:
        """Of the masks that fit, the highest wins."""
        return bool(self.attributes), bool(self.roles)

    @model_validator(mode="after")
    def _tag_masks(self) -> Self:
        if self.tag not in MASKING:
            raise ValueError(f'the tag "{self.tag}" masks nothing. Choose from: {", ".join(sorted(MASKING))}.')
        return self
