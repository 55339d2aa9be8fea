"""What is known of a table or of a query's result: its columns, and what chose its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from onetruth.lineage.dialects import UNNAMED, Name, Rules
from onetruth.lineage.limits import MAX_COLUMNS, TooLarge
from onetruth.lineage.model import Role
from onetruth.lineage.terms import NO_LINKS, Links, Term, derive, either, field, fields, mark_of, struct, unknown


class Rows(NamedTuple):
    """The columns that join, filter, group or order rows."""

    links: Links = NO_LINKS
    cause: str | None = None
    mark: str = ""

    def chosen_by(self, term: Term, role: Role) -> "Rows":
        return self.merged(Rows(term.links(role) | term.chosen, term.cause, role + term.mark))

    def merged(self, other: "Rows") -> "Rows":
        if not other.mark:
            return self
        return Rows(self.links | other.links, self.cause or other.cause, mark_of(self.mark, other.mark))


NO_ROWS = Rows()


@dataclass(slots=True, eq=False)
class Owner:
    """An item of FROM: the names that qualify its columns, and the links that its join adds to each of them."""

    names: tuple[Name, ...]
    chosen: Links = NO_LINKS


@dataclass(slots=True, eq=False)
class Column:
    name: Name
    term: Term
    owner: Owner | None = None
    # The second of two columns that USING merged, or the like: a bare star skips it.
    hidden: bool = False
    # The warehouse makes up this column's name, and may spell it otherwise.
    guessed: bool = False
    # A second name that it answers to: DuckDB's range(3) AS r has one column, both r and range.
    synonym: Name | None = None

    def read(self) -> Term:
        return self.term.chosen_by(self.owner.chosen) if self.owner else self.term


@dataclass(slots=True, eq=False)
class Gap:
    """A run of columns whose names and number are not known."""

    # What they read between them. It has a cause unless that is known even so, as for a pivot on values in the data.
    term: Term
    # The column of a given name, supposing that it exists, or None if it cannot be among them.
    pick: Callable[[Name], Term | None] | None = None
    owner: Owner | None = None

    def read(self) -> Term:
        return self.term.chosen_by(self.owner.chosen) if self.owner else self.term

    def find(self, name: Name) -> Term | None:
        term = self.pick(name) if self.pick else self.term
        return term.chosen_by(self.owner.chosen) if term and self.owner else term

    def without(self, name: Name) -> "Gap":
        return replace(self.only(lambda other: other.key != name.key), owner=self.owner)

    def only(self, keep: Callable[[Name], bool]) -> "Gap":
        return Gap(self.read(), lambda name: self.find(name) if keep(name) else None)


Slot = Column | Gap


@dataclass(eq=False)
class Table:
    slots: Sequence[Slot]
    rows: Rows = NO_ROWS
    # An ORDER BY that has chosen nothing yet. It counts once a LIMIT, aggregate or window depends on it.
    order: Rows = NO_ROWS
    # The row as one value, where the table is a list of values rather than of columns.
    value: Term | None = None
    # FROM and WHERE as readable text, for the calculation of a subquery.
    text: str = ""

    def __post_init__(self) -> None:
        if len(self.slots) > MAX_COLUMNS:
            raise TooLarge(f"the SQL makes more than {MAX_COLUMNS:,} columns")

    @cached_property
    def gaps(self) -> list[Gap]:
        return [slot for slot in self.slots if isinstance(slot, Gap)]

    @cached_property
    def _by_key(self) -> dict[str, list[Column]]:
        index: dict[str, list[Column]] = {}
        for slot in self.slots:
            if isinstance(slot, Column) and not slot.hidden:
                index.setdefault(slot.name.key, []).append(slot)
                if slot.synonym and slot.synonym.key != slot.name.key:
                    index.setdefault(slot.synonym.key, []).append(slot)
        return index

    def named(self, name: Name, any_case: bool = False) -> list[Column]:
        if not any_case:
            return self._by_key.get(name.key, [])
        return [column for key, same in self._by_key.items() if key.lower() == name.key.lower() for column in same]

    def guesses(self, name: Name) -> list[Column]:
        """The column that each gap would give for the name."""
        found = ((gap, gap.find(name)) for gap in self.gaps)
        return [
            Column(name, term, gap.owner, guessed=gap.term.cause is not None) for gap, term in found if term is not None
        ]

    def lookup(self, name: Name) -> list[Column]:
        return self.named(name) or self.named(name, any_case=True) or self.guesses(name)

    def row(self) -> Term:
        if self.value:
            return self.value
        if self.gaps:
            return derive("row", "{*}", [slot.read() for slot in self.slots])
        return struct([(slot.name.text, slot.read()) for slot in self.slots if isinstance(slot, Column)])

    def at(self, position: int) -> Term:
        """The column at a position counted from 1."""
        if not self.gaps and not 0 < position <= len(self.slots):
            return unknown(f"there is no column at position {position}")
        for index, slot in enumerate(self.slots[:position]):
            if isinstance(slot, Gap):
                return any_of(self.slots[index:])
        return self.slots[position - 1].read()


def untraced(cause: str) -> Table:
    return Table([Gap(unknown(cause))], Rows(cause=cause, mark=cause))


def one_of(candidates: Sequence[Column], name: Name) -> Term:
    """The value of a name that several columns answer to."""
    term = either([column.read() for column in candidates])
    if len(candidates) > 1 and any(column.guessed for column in candidates):
        return term.doubted(f"{name.text} may come from a table whose columns are not known")
    return term


def any_of(slots: Sequence[Slot]) -> Term:
    """One column from a gap onwards, where positions can no longer be counted."""
    term = either([slot.read() for slot in slots])
    return term if len(slots) == 1 else term.doubted("its position follows columns that cannot be counted")


def fitted(slots: Sequence[Slot], width: int) -> list[Column] | None:
    """Exactly `width` columns, with the gaps filled, or None if there cannot be that many."""
    gaps = [index for index, slot in enumerate(slots) if isinstance(slot, Gap)]
    columns = [slot for slot in slots if isinstance(slot, Column)]
    if not gaps or len(columns) > width:
        return columns if len(columns) == width else None
    start = gaps[0]
    if len(gaps) == 1 and not slots[start].term.cause:
        filler = [Column(UNNAMED, slots[start].read(), guessed=True)] * (width - len(columns))
        return [*columns[:start], *filler, *columns[start:]]
    return [*columns[:start], *[Column(UNNAMED, any_of(slots[start:]), guessed=True)] * (width - start)]


def renamed(slots: Sequence[Slot], names: Sequence[Name]) -> Sequence[Slot]:
    """The columns under a list of aliases, which may be shorter than the table."""
    if not names:
        return slots
    table = Table(slots)
    head = [Column(name, table.at(position)) for position, name in enumerate(names, 1)]
    gap = next((index for index, slot in enumerate(slots[: len(names)]) if isinstance(slot, Gap)), None)
    if gap is None:
        return [*head, *slots[len(names) :]]
    rest = slots[gap:]
    return [*head, rest[0] if len(rest) == 1 else Gap(any_of(rest))]


def unfolded(term: Term, rules: Rules) -> list[Slot]:
    """The fields of a struct as columns."""
    if known := fields(term):
        return [Column(rules.stored(name), part, guessed=not name) for name, part in known]
    return [Gap(derive("field", f"{term.operand}.*", [term]), lambda name: field(term, name.text))]


def numbered(slots: Sequence[Slot]) -> list[Slot]:
    """The columns as DuckDB names them in a subquery or table: a repeated name x becomes x_1, then x_2."""
    seen: set[str] = set()
    counts: dict[str, int] = {}
    result: list[Slot] = []
    for slot in slots:
        if isinstance(slot, Column) and slot.name.key:
            first = name = slot.name
            while name.key in seen:
                count = counts[first.key] = counts.get(first.key, 0) + 1
                name = Name(f"{first.text}_{count}", f"{first.key}_{count}")
            seen.add(name.key)
            if name is not first:
                slot = replace(slot, name=name, guessed=True)
        result.append(slot)
    return result


def shadowed(slots: Sequence[Slot]) -> list[Slot]:
    """In DuckDB the first of two columns keeps their name, and an earlier gap may hold that first one."""
    earlier: list[Gap] = []
    result: list[Slot] = []
    for slot in slots:
        if isinstance(slot, Gap):
            earlier += [slot] if slot.term.cause else []
        elif earlier and (rivals := Table(earlier).guesses(slot.name)):
            slot = replace(slot, term=one_of([*rivals, slot], slot.name))
        result.append(slot)
    return result
