"""The queries that walk the graph. Each step gives a set of IDs, so that no path is ever listed and cycles end."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from onetruth.engines.duckdb.quoting import asset_table, identifier, identifiers, literal

NUMBER_TYPE = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DOUBLE|FLOAT|BIGNUM|DECIMAL\(\d+, ?\d+\)")
NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


@dataclass(frozen=True)
class Arc:
    """An edge table, read from one of its columns to the other."""

    asset: str
    leaves: str
    reaches: str

    def reversed(self) -> "Arc":
        return Arc(self.asset, self.reaches, self.leaves)


class Walk:
    """Gathers sets of IDs, each of which is known by the name that its method returns."""

    def __init__(self) -> None:
        self._sets: list[str] = []

    def nodes(self, asset: str, identity: str, conditions: Sequence[str]) -> str:
        return self._add(f"select {identifier(identity)} from {asset_table(asset)}{_where(conditions)}")

    def along(self, start: str, arcs: Iterable[Arc]) -> str:
        for arc in arcs:
            start = self._add(
                f"select {identifier(arc.reaches)} from {asset_table(arc.asset)} where {among(arc.leaves, start)}"
            )
        return start

    def closure(self, start: str, arcs: Sequence[Arc], most: int | None) -> str:
        """`start`, and all that is reached by following `arcs` again and again, or else `most` times at most."""
        name = self._next()
        joins, last = "", f"{name}.id"
        for number, arc in enumerate(arcs, 1):
            joins += f" join {asset_table(arc.asset)} as e{number} on e{number}.{identifier(arc.leaves)} = {last}"
            last = f"e{number}.{identifier(arc.reaches)}"
        if most is None:
            return self._add(f"select id from {start} union select {last} from {name}{joins}")
        more = f"select {last}, {name}.hops + 1 from {name}{joins} where {name}.hops < {most:d}"
        return self._add(f"select id, 0 from {start} union {more}", "id, hops")

    def records(self, asset: str, columns: Sequence[str], conditions: Sequence[str], limit: int | None) -> str:
        """The first two of `columns` are the ID and the label."""
        head = "with recursive\n" + ",\n".join(self._sets) + "\n" if self._sets else ""
        tail = f" order by {identifiers(reversed(columns[:2]))}" + (f" limit {limit:d}" if limit is not None else "")
        return f"{head}{every_row(asset, columns)}{_where(conditions)}{tail}"

    def _next(self) -> str:
        return f"step_{len(self._sets) + 1}"

    def _add(self, query: str, columns: str = "id") -> str:
        name = self._next()
        self._sets.append(f"    {name} ({columns}) as ({query})")
        return name


def among(column: str, ids: str) -> str:
    return f"{identifier(column)} in (select id from {ids})"


def equals(column: str, value: str) -> str:
    return f"{identifier(column)} = {literal(value)}"


def compared(column: str, kind: str, operator: str, value: str) -> str:
    """Text is compared in any letter case. `operator` is one of SQL's, or ~ for containing."""
    name = identifier(column)
    if operator == "~":
        return f"contains(lower(cast({name} as varchar)), lower({literal(value)}))"
    if kind == "VARCHAR":
        return f"lower({name}) {operator} lower({literal(value)})"
    # As text, 12.5 would be rounded to the column's type.
    is_number = NUMBER_TYPE.fullmatch(kind) and NUMBER.fullmatch(value)
    return f"{name} {operator} {value if is_number else literal(value)}"


def any_of(conditions: Sequence[str]) -> str:
    return conditions[0] if len(conditions) == 1 else f"({' or '.join(conditions)})"


def has_words(column: str, words: str) -> str:
    def spaced(text: str) -> str:
        return rf"' ' || trim(regexp_replace(strip_accents(lower({text})), '[^\pL\pN]+', ' ', 'g')) || ' '"

    return f"contains({spaced(identifier(column))}, {spaced(literal(words))})"


def every_row(asset: str, columns: Sequence[str]) -> str:
    return f"select {identifiers(columns)} from {asset_table(asset)}"


def spread(
    start: tuple[str, str], arcs: Sequence[tuple[str, Arc, str]], nodes: Mapping[str, tuple[str, str, str]]
) -> str:
    """The entity, ID and label of all that is reached from an entity's node, itself included, along any of `arcs`.

    Each arc comes between the entities that it leaves and reaches. `nodes` has each entity's table, ID and label.
    """
    links = " union all ".join(
        f"select {literal(one)}, {identifier(arc.leaves)}, {literal(other)}, {identifier(arc.reaches)} "
        f"from {asset_table(arc.asset)}"
        for one, arc, other in arcs
    )
    more = (
        f" union select links.other, links.reaches from reached join ({links}) as links (one, leaves, other, reaches)"
        " on links.one = reached.entity and links.leaves = reached.id"
    )
    found = " union all ".join(
        f"select {literal(entity)} as entity, {identifier(identity)} as id, {identifier(label)} as label "
        f"from {asset_table(asset)} "
        f"where {identifier(identity)} in (select id from reached where entity = {literal(entity)})"
        for entity, (asset, identity, label) in nodes.items()
    )
    first = f"select {literal(start[0])}, {literal(start[1])}"
    return f"with recursive reached (entity, id) as ({first}{more if arcs else ''}) {found} order by 1, 3, 2"


def _where(conditions: Sequence[str]) -> str:
    return f" where {' and '.join(conditions)}" if conditions else ""
