"""What the typing of one column is told, and the form in which each type answers."""

from dataclasses import dataclass, field
from functools import cached_property

from onetruth.config.sources import ColumnType, ContractColumn
from onetruth.engines.duckdb.quoting import literal

_WIDE = "０１２３４５６７８９．，－＋／：\u2212\u2019"
_NARROW = "0123456789.,-+/:-'"


@dataclass(frozen=True)
class Place:
    """Where a column's values are in Bronze. With neither a column nor paths, the file lacks it."""

    column: str | None = None
    paths: tuple[tuple[str, ...], ...] = ()
    """In a JSON payload: one for each spelling of the key."""
    typed: bool = False
    """Whether the file stores the whole column as numbers."""
    sheet_position: int | None = None


@dataclass(frozen=True)
class Rule:
    column: ContractColumn
    place: Place
    required: bool = False
    mark: str | None = None
    """The decimal separator, once it is known."""
    day_first: bool | None = None
    careful: bool = False
    """Whether some values are not in the type's plain form. Only those take the slow way."""

    @cached_property
    def kind(self) -> ColumnType:
        return self.column.kind


@dataclass
class Steps:
    """Expressions that each build on the ones before. Naming them keeps the SQL from growing by substitution."""

    prefix: str
    expressions: list[str] = field(default_factory=list)

    def add(self, expression: str) -> str:
        self.expressions.append(f"{expression} as {self.prefix}_{len(self.expressions)}")
        return f"{self.prefix}_{len(self.expressions) - 1}"


@dataclass(frozen=True)
class Outcome:
    value: str
    faults: tuple[tuple[str, str], ...]
    """Conditions on a cell that is not empty, each with its cause. The first that holds counts."""


def matches(text: str, pattern: str) -> str:
    return f"regexp_full_match({text}, {literal(pattern)})"


def replaced(text: str, pattern: str, replacement: str) -> str:
    return f"regexp_replace({text}, {literal(pattern)}, {literal(replacement)})"


def trimmed(text: str) -> str:
    return f"regexp_replace({text}, '^[\\s\\p{{Z}}]+|[\\s\\p{{Z}}]+$', '', 'g')"


def tidied(text: str) -> str:
    """With no padding, single plain spaces, and ASCII digits and signs. NULL if nothing is left."""
    narrow = f"translate({text}, {literal(_WIDE)}, {literal(_NARROW)})"
    spaced = f"regexp_replace({narrow}, '[\\s\\p{{Z}}\\x{{200b}}\\x{{feff}}]+', ' ', 'g')"
    return f"nullif(case when regexp_matches({text}, '[^!-~]') then trim({spaced}) else {text} end, '')"
