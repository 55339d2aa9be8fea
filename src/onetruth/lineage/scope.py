"""What a clause can see, and what the walk has gathered so far about its SELECT."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot import exp
from sqlglot.generator import Generator

from onetruth.lineage.dialects import Name, Rules
from onetruth.lineage.limits import MAX_STEPS, TooLarge
from onetruth.lineage.relations import Relations
from onetruth.lineage.tables import NO_ROWS, Column, Owner, Rows, Table
from onetruth.lineage.terms import Term

Ctes = Mapping[str, Callable[[], Table]]


@dataclass(slots=True)
class Walk:
    """One query's walk. Queries hold expressions and expressions hold queries, so both are reached through here."""

    rules: Rules
    relations: Relations
    query: "Callable[[exp.Expr, Scope], Table]"
    expression: "Callable[[exp.Expr, Scope], Term]"
    writer: Generator = field(default_factory=lambda: Generator(comments=False))
    steps: int = 0
    # Whether some part was passed over, and with it perhaps a table.
    skipped: bool = False

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooLarge("the SQL is too large to trace")

    def give_up(self, error: Exception) -> str:
        """The cause for a part that cannot be followed."""
        self.skipped = True
        return "the SQL is nested too deeply" if isinstance(error, RecursionError) else str(error)


class Source(NamedTuple):
    owner: Owner
    table: Table


@dataclass(slots=True, eq=False)
class Scope:
    walk: Walk
    outer: "Scope | None" = None
    ctes: Ctes = field(default_factory=dict)

    sources: list[Source] = field(default_factory=list)
    # The columns of all sources, in the order of a bare star.
    joined: Table = field(default_factory=lambda: Table([]))
    windows: dict[str, exp.Expr] = field(default_factory=dict)
    # The select aliases so far, and those that the walk has not reached.
    aliases: dict[str, Term] = field(default_factory=dict)
    later_aliases: dict[str, exp.Expr] = field(default_factory=dict)
    # Whether the clause at hand sees aliases, and whether one may win over a column of its name.
    sees_aliases: bool = False
    aliases_compete: bool = False
    # The parameters of the lambdas around the expression at hand.
    parameters: Mapping[str, Term] = field(default_factory=dict)
    # While the select list is walked, a COLUMNS() stands for one column at a time.
    listing: bool = False
    current: Term | None = None

    rows: Rows = NO_ROWS
    order: Rows = NO_ROWS
    # Every column read so far, and the values read outside any aggregate, which GROUP BY ALL groups by.
    touched: list[Column] = field(default_factory=list)
    ungrouped: list[Term] = field(default_factory=list)
    aggregates: int = 0

    @property
    def rules(self) -> Rules:
        return self.walk.rules

    def name(self, identifier: exp.Expr) -> Name:
        return self.walk.rules.written(identifier)

    def term(self, node: exp.Expr) -> Term:
        return self.walk.expression(node, self)

    def table(self, node: exp.Expr) -> Table:
        """A query that may read this scope's columns."""
        return self.walk.query(node, self)

    def inner(self, ctes: Ctes | None = None) -> "Scope":
        return Scope(self.walk, self, self.ctes if ctes is None else ctes)

    def beside(self) -> "Scope":
        """A scope with the same surroundings and none of these sources."""
        return Scope(self.walk, self.outer, self.ctes)
