"""A question for the semantic layer. Nothing in it is SQL."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from onetruth.errors import UsageError
from onetruth.values import Value

Operator = Literal["=", "!=", "<", "<=", ">", ">=", "is null", "is not null"]

_COMPARED = re.compile(r"\s*(\w+)\s*(!=|<>|<=|>=|==|=|<|>)(.*)", re.DOTALL)
_NULL = re.compile(r"\s*(\w+)\s+is\s+(not\s+)?null\s*", re.IGNORECASE)
_SPELLINGS = {"<>": "!=", "==": "="}


def _as_text(given: object) -> object:
    values = given if isinstance(given, list | tuple) else [given]
    return [str(value) if isinstance(value, int | float | Decimal | date) else value for value in values]


class Filter(Value):
    dimension: str
    operator: Operator = "="
    values: Annotated[tuple[str, ...], BeforeValidator(_as_text)] = Field(
        default=(), description="With = any of them, with != none of them. Dates are written as 2026-03-31."
    )

    @model_validator(mode="after")
    def _values_fit(self) -> Self:
        count = len(self.values)
        if self.operator.startswith("is"):
            wanted, fits = "no value", count == 0
        elif self.operator in ("=", "!="):
            wanted, fits = "one value or more", count > 0
        else:
            wanted, fits = "one value", count == 1
        if not fits:
            raise ValueError(f'the filter on {self.dimension} needs {wanted} with "{self.operator}".')
        return self

    def __str__(self) -> str:
        joint = " or " if self.operator == "=" else " and "
        return f"{self.dimension} {self.operator} {joint.join(self.values)}".strip()


class MetricQuery(Value):
    metrics: tuple[str, ...] = Field(min_length=1)
    by: tuple[str, ...] = Field(default=(), description="Dimensions, or day, week, month, quarter or year.")
    where: tuple[Filter, ...] = Field(default=(), description="A row counts if it passes them all.")
    start: date | None = Field(default=None, description="The first day.")
    end: date | None = Field(default=None, description="The last day, which counts.")
    order: tuple[str, ...] = Field(default=(), description="Of metrics and by. A leading - puts the highest first.")
    limit: int | None = Field(default=None, ge=1, le=2**62)

    @model_validator(mode="after")
    def _period_runs_forwards(self) -> Self:
        if self.start and self.end and self.start > self.end:
            raise ValueError(f"the period starts on {self.start}, after its end on {self.end}.")
        return self


def filters_from(given: Iterable[str | Mapping[str, Any] | Filter]) -> list[Mapping[str, Any]]:
    """Text has one value, which may hold any character. So `region=EU` and `region=US` together mean either."""
    found: list[Mapping[str, Any]] = []
    equal: dict[str, list[str]] = {}
    for each in given:
        if not isinstance(each, str):
            found.append(each.model_dump() if isinstance(each, Filter) else each)
        elif null := _NULL.fullmatch(each):
            found.append({"dimension": null[1], "operator": "is not null" if null[2] else "is null"})
        elif compared := _COMPARED.fullmatch(each):
            operator, value = _SPELLINGS.get(compared[2], compared[2]), _unquoted(compared[3].strip())
            if operator == "=":
                equal.setdefault(compared[1].lower(), []).append(value)
            else:
                found.append({"dimension": compared[1], "operator": operator, "values": [value]})
        else:
            raise UsageError(f'"{each}" is not a filter. Write one such as region=EU, size>=10 or "region is null".')
    return [*({"dimension": name, "values": values} for name, values in equal.items()), *found]


def _unquoted(value: str) -> str:
    """Whoever knows SQL will write region='EU', and would otherwise match nothing."""
    quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" and value[0] not in value[1:-1]
    return value[1:-1] if quoted else value
