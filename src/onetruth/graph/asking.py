"""Answers a question of several hops with one query."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from onetruth.access.results import QueryResult
from onetruth.access.session import Session
from onetruth.engines.duckdb import traversal as sql
from onetruth.errors import Refusal, UsageError, suggest
from onetruth.graph.atlas import Atlas, Nodes, Step, ids_of, unjoinable
from onetruth.graph.naming import Node, node_named, require_joinable
from onetruth.graph.paths import Conditions, Move, conditions_of, moves_of


class GraphAnswer(QueryResult):
    """A row for each node that was reached."""

    def __init__(self, result: QueryResult, entity: str, start: Node | None, query: str) -> None:
        vars(self).update(vars(result))
        self.entity, self.start, self.sql = entity, start, query


@dataclass(frozen=True)
class Question:
    entity: str
    name: str | None = None
    follow: Sequence[str] = ()
    where: Sequence[str] = ()
    depth: int | None = None
    limit: int | None = None

    def __post_init__(self) -> None:
        for option, number in (("depth", self.depth), ("limit", self.limit)):
            if number is not None and not 1 <= number < 2**31:
                raise UsageError(f"The {option} is {number}, and must be from 1 to {2**31 - 1:,}.")


def ask(session: Session, question: Question) -> GraphAnswer:
    moves, conditions, atlas = moves_of(question.follow), conditions_of(question.where), Atlas(session)
    planner, nodes = _Planner(atlas, question.depth, session.user), atlas.nodes_of(question.entity)
    start = None if question.name is None else node_named(session, atlas, nodes, question.name)
    chosen = [sql.equals(nodes.id, start.id)] if start else []
    if moves:
        entity, reached = nodes.name, planner.ids(nodes, chosen)
        for move in moves:
            entity, reached = planner.forward(entity, reached, move)
        nodes = atlas.nodes_of(entity)
        chosen = [sql.among(nodes.id, reached)]
    chosen += planner.meeting(nodes, conditions)
    if planner.steps:
        require_joinable(unjoinable(ids_of(planner.steps, [*planner.nodes, nodes])), session)
    query = planner.walk.records(nodes.table.asset, nodes.columns, chosen, question.limit)
    return GraphAnswer(session.query(query, {}), nodes.name, start, query)


class _Planner:
    def __init__(self, atlas: Atlas, depth: int | None, user: str | None) -> None:
        self._atlas, self._depth, self._user = atlas, depth, user
        self.walk = sql.Walk()
        self.steps: list[Step] = []
        self.nodes: list[Nodes] = []

    def ids(self, nodes: Nodes, conditions: Sequence[str]) -> str:
        self.nodes.append(nodes)
        return self.walk.nodes(nodes.table.asset, nodes.id, conditions)

    def forward(self, entity: str, start: str, move: Move) -> tuple[str, str]:
        target, first, again = self._arcs(entity, move)
        reached = self.walk.along(start, first)
        return target, self.walk.closure(reached, again, self._repeats(move)) if again else reached

    def meeting(self, nodes: Nodes, conditions: Conditions) -> list[str]:
        """Conditions on the nodes' own table. A path is walked backwards, from the nodes that meet what is beyond."""
        alternatives: dict[tuple[str, object], list[str]] = {}
        for number, (name, operator, value) in enumerate(conditions.comparisons):
            column = self._property(nodes, name, operator, value)
            comparison = sql.compared(column, nodes.table.types[column], operator, value)
            alternatives.setdefault((column, operator if operator == "=" else number), []).append(comparison)
        met = list(map(sql.any_of, alternatives.values()))
        for move, further in conditions.beyond.items():
            target, first, again = self._arcs(nodes.name, move)
            others = self._atlas.nodes_of(target)
            found = self.ids(others, self.meeting(others, further))
            found = self.walk.closure(found, _backwards(again), self._repeats(move)) if again else found
            met.append(sql.among(nodes.id, self.walk.along(found, _backwards(first))))
        return met

    def _arcs(self, entity: str, move: Move) -> tuple[str, list[sql.Arc], list[sql.Arc]]:
        """Where a move ends, the arcs to follow once, and those to repeat after them."""
        first = self._atlas.route(entity, move.name)
        target, again = first[-1].target, tuple[Step, ...]()
        if move.repeat:
            again = next((route for route in self._atlas.routes_from(target) if route[-1] == first[-1]), ())
            if not again or (move.repeat == "*" and entity != target):
                raise UsageError(f'"{move.name}" leads from {entity} to {target}, so it takes no {move.repeat}.')
        self.steps += (*first, *again)
        return target, [step.arc for step in first if move.repeat != "*"], [step.arc for step in again]

    def _repeats(self, move: Move) -> int | None:
        return self._depth and self._depth - (move.repeat == "+")

    def _property(self, nodes: Nodes, name: str, operator: str, value: str) -> str:
        known = {"id": nodes.id, "label": nodes.label} | {column.lower(): column for column in nodes.columns}
        if not (column := known.get(name.lower())):
            raise UsageError(f'{nodes.name} has no property "{name}".{suggest(name, known)}')
        if column in nodes.table.masks:
            raise Refusal(f"{nodes.table.asset}.{column} is masked for {self._user}, so it cannot be compared.")
        kind = nodes.table.types[column]
        if operator != "~" and sql.NUMBER_TYPE.fullmatch(kind) and not sql.NUMBER.fullmatch(value):
            raise UsageError(f'{nodes.name}.{column} is a number, and "{value}" is none.')
        if operator != "~" and kind == "DATE" and not re.fullmatch(r"\d{4}-\d\d-\d\d", value):
            raise UsageError(f"{nodes.name}.{column} is a date. Write it as 2026-03-01.")
        return column


def _backwards(arcs: Sequence[sql.Arc]) -> list[sql.Arc]:
    return [arc.reversed() for arc in reversed(arcs)]
