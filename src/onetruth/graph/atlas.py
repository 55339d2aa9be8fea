"""The graph of one release, as far as one reader may see it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from onetruth.access.session import Session
from onetruth.catalog.graph_names import CODE, FROM, ID, LABEL, TERM, TO, edges_model, nodes_model, vocabulary_model
from onetruth.catalog.policy.agents import closed_to_agents
from onetruth.catalog.policy.roles import reader_named
from onetruth.config.access import MaskKind
from onetruth.config.ontology import Relationship
from onetruth.engines.duckdb.traversal import Arc
from onetruth.errors import Refusal, UsageError, suggest


@dataclass(frozen=True)
class Table:
    asset: str
    types: Mapping[str, str]
    masks: Mapping[str, MaskKind]
    denied: str | None
    """Why it cannot be read, though it is granted."""


@dataclass(frozen=True)
class Nodes:
    name: str
    table: Table
    id: str = ID
    label: str = LABEL

    @property
    def is_vocabulary(self) -> bool:
        return self.id == CODE

    @property
    def columns(self) -> list[str]:
        return [name for name in self.table.types if "policy__" not in name]


@dataclass(frozen=True)
class Step:
    """A relationship, followed one way."""

    relationship: Relationship
    table: Table
    origin: str
    target: str
    forward: bool

    @property
    def names(self) -> list[str]:
        """The one to show comes first."""
        name, inverse = self.relationship.name.lower(), (self.relationship.inverse or "").lower()
        if self.forward:
            return [name, *([f"^{inverse}"] if inverse else [])]
        return [*filter(None, [inverse]), f"^{name}"]

    @property
    def arc(self) -> Arc:
        return Arc(self.table.asset, *((FROM, TO) if self.forward else (TO, FROM)))


IdColumn = tuple[str, Table, str]
"""An entity, and a table's column that holds its IDs."""


class Atlas:
    def __init__(self, session: Session) -> None:
        self._policy, _ = session.survey()
        self._reader = None if session.user is None else reader_named(self._policy.decisions, session.user)
        self._is_agent = session.agent
        self.catalog = catalog = self._policy.catalog
        prefix = f"silver.{nodes_model('')}"
        entities = [
            name.removeprefix(prefix)
            for name, asset in catalog.assets.items()
            if name.startswith(prefix) and [column.name for column in asset.columns[:2]] == [ID, LABEL]
        ]
        self.nodes = {name: Nodes(name, table) for name in entities if (table := self.table(prefix + name))}
        for name in (each.name.lower() for each in catalog.vocabularies):
            if table := self.table(f"silver.{vocabulary_model(name)}"):
                self.nodes[name] = Nodes(name, table, CODE, TERM)
        self.steps = list(self._steps(entities))

    def table(self, name: str) -> Table | None:
        """None alike for what is absent and what is not granted."""
        asset = self.catalog.assets.get(name)
        sight = self._policy.sight(self._reader, name) if asset and self._reader else None
        if asset is None or (sight and not sight.grant):
            return None
        types = {column.name: column.type or "VARCHAR" for column in asset.columns}
        masks = {column: hidden.mask for column, hidden in sight.hidden.items()} if sight else {}
        closed = closed_to_agents(self.catalog, name) if self._is_agent else None
        return Table(name, types, masks, (sight.denied if sight else None) or closed)

    def nodes_of(self, name: str) -> Nodes:
        if found := self.nodes.get(name.strip().lower()):
            return found
        hint = suggest(name, self.nodes)
        if self._reader:
            raise Refusal(f'The graph has no entity "{name}" that {self._reader.name} may read.{hint}')
        hint = hint or " Declare entities with an asset, and relationships, under governance/. Then: onetruth run"
        raise UsageError(f'The graph has no entity "{name}".{hint}')

    def routes_from(self, entity: str) -> Iterator[tuple[Step, ...]]:
        """Each step that leaves it, and then each that leaves an ancestor, after the steps up to that."""
        climbed: tuple[Step, ...] = ()
        while True:
            leaving = [step for step in self.steps if step.origin == entity]
            yield from ((*climbed, step) for step in leaving)
            if not (up := next((s for s in leaving if s.forward and s.relationship.type == "is-a"), None)):
                return
            climbed, entity = (*climbed, up), up.target

    def route(self, entity: str, name: str) -> tuple[Step, ...]:
        routes = list(self.routes_from(entity))
        fitting = [route for route in routes if name.lower() in route[-1].names]
        if len(nearest := [route for route in fitting if len(route) == len(fitting[0])]) > 1:
            choices = ", ".join(f"{name}:{route[-1].target}" for route in nearest)
            raise UsageError(f'"{name}" leads from {entity} to several entities. Choose from: {choices}.')
        chosen = (r for r in routes if name.lower() in (f"{each}:{r[-1].target}" for each in r[-1].names))
        if found := next(iter(fitting), None) or next(chosen, None):
            return found
        hint = suggest(name, (route[-1].names[0] for route in routes))
        if self._reader:
            raise Refusal(f'No relationship "{name}" that {self._reader.name} may follow leads from {entity}.{hint}')
        raise UsageError(f'No relationship "{name}" leads from {entity}.{hint}')

    def _steps(self, entities: list[str]) -> Iterator[Step]:
        for each in self.catalog.relationships:
            for subject in entities:
                if table := self.table(f"silver.{edges_model(each, subject)}"):
                    yield Step(each, table, subject, each.object, True)
                    yield Step(each, table, each.object, subject, False)


def ids_of(steps: Iterable[Step], nodes: Iterable[Nodes]) -> list[IdColumn]:
    ends = [
        (entity, step.table, column)
        for step in steps
        for entity, column in ((step.origin, step.arc.leaves), (step.target, step.arc.reaches))
    ]
    return [*ends, *((each.name, each.table, each.id) for each in nodes)]


def unjoinable(columns: Iterable[IdColumn]) -> str | None:
    """A column whose mask would join the wrong nodes, or none. A hash does no harm, if every such ID has it."""
    listed = list(columns)
    clear = {entity for entity, table, column in listed if column not in table.masks}
    for entity, table, column in listed:
        if (mask := table.masks.get(column)) and (mask != "hash" or entity in clear):
            return f"{table.asset}.{column}"
    return None
