"""The parts of a data contract that are read. Every scalar arrives as text, so the country NO stays a country."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

_Several = Annotated[tuple[str, ...], BeforeValidator(lambda given: (given,) if isinstance(given, str) else given)]
_Labels = Annotated[
    tuple[str, ...],
    BeforeValidator(
        lambda given: [each for each in given if isinstance(each, str)] if isinstance(given, list) else given
    ),
]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow", alias_generator=to_camel)

    @property
    def others(self) -> dict[str, Any]:
        return self.model_extra or {}


class Rule(Part):
    type: str = "library"
    name: str | None = None
    description: str | None = None
    metric: str | None = None
    rule: str | None = None
    """What version 3.0 calls the metric."""
    arguments: dict[str, Any] = Field(default_factory=dict)
    unit: str = "rows"
    severity: str = "error"
    engine: str | None = None
    implementation: Any = None


class Link(Part):
    from_: _Several = Field(default=(), alias="from")
    to: _Several = ()


class Element(Part):
    PASSED_OVER: ClassVar[tuple[str, ...]] = (
        *("id", "businessName", "authoritativeDefinitions", "customProperties", "examples", "synonyms", "deprecated"),
        *("partitioned", "partitionKeyPosition", "encryptedName", "criticalDataElement", "semanticType", "context"),
        *("transformSourceObjects", "transformLogic", "transformDescription", "dataGranularityDescription"),
    )
    """Keys of the standard that promise nothing about a delivery."""

    name: str
    physical_name: str | None = None
    logical_type: str | None = None
    physical_type: str | None = None
    description: str | None = None
    tags: _Labels = ()
    quality: tuple[Rule, ...] = ()
    relationships: tuple[Link, ...] = ()


class Choice(Part):
    value: str


class Property(Element):
    logical_type_options: dict[str, Any] = Field(default_factory=dict)
    primary_key: bool = False
    primary_key_position: int = -1
    required: bool = False
    unique: bool = False
    classification: str | None = None
    enum: tuple[Choice, ...] = ()


class Table(Element):
    properties: tuple[Property, ...] = ()


class Member(Part):
    username: str
    role: str = ""
    date_out: str | None = None


class Team(Part):
    name: str | None = None
    members: tuple[Member, ...] = ()


class ServiceLevel(Part):
    property_: str = Field(alias="property")
    value: str = ""
    unit: str = ""
    element: str = ""


class Contract(Part):
    api_version: str
    kind: Literal["DataContract"]
    domain: str | None = None
    tags: _Labels = ()
    tables: tuple[Table, ...] = Field(default=(), alias="schema")
    # Version 3.0 lists the members alone.
    team: Annotated[Team, BeforeValidator(lambda given: {"members": given} if isinstance(given, list) else given)] = (
        Team()
    )
    sla_properties: tuple[ServiceLevel, ...] = ()
