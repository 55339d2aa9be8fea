"""Where each entity's records are, and which column holds each of its properties."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from onetruth.catalog.graph_names import ID, LABEL
from onetruth.config.governance import Decisions
from onetruth.config.inheritance import Spot, held_by, lineage_of, parents_of
from onetruth.config.masters import Master, MasterSource
from onetruth.config.meaning import Entity
from onetruth.config.ontology import WORD, WORD_RULE, Relationship
from onetruth.errors import suggest
from onetruth.ontology.holders import Holder, Holders, of_master


@dataclass(frozen=True)
class Records:
    entity: Entity
    holder: Holder
    master: Master | None
    key: tuple[str, ...]
    label: str | None
    held: Mapping[str, str]
    """The column of each property that its own asset has."""
    guards: tuple[str, ...]
    parent: "tuple[Relationship, Records] | None"
    """What it is a kind of, if that has records too."""

    @property
    def name(self) -> str:
        return self.entity.name.lower()

    @property
    def inherited(self) -> tuple[str, ...]:
        """The properties that come from its parent's record."""
        own = set(map(str.lower, self.held))
        return tuple(name for name in (self.parent[1].properties if self.parent else ()) if name.lower() not in own)

    @property
    def properties(self) -> tuple[str, ...]:
        return (*self.held, *self.inherited)

    @property
    def node_guards(self) -> tuple[str, ...]:
        """The columns that its nodes have for the sake of row policies."""
        above = (f"{self.parent[1].name}__{name}" for name in self.parent[1].node_guards) if self.parent else ()
        return (*(f"policy__{name}" for name in self.guards), *above)


@dataclass(frozen=True)
class End:
    """The columns at one end of a relationship."""

    records: Records
    holder: Holder
    columns: tuple[str, ...]
    guards: tuple[str, ...]
    origin: MasterSource | None = None
    """For a mastered entity, the source that has them, if its golden record does not."""


class Registry:
    def __init__(self, decisions: Decisions, holders: Holders, spot: Spot) -> None:
        self._decisions, self._holders, self._spot = decisions, holders, spot
        self.entities = {entity.name.lower(): entity for entity in decisions.entities}
        self._masters = {master.entity.lower(): master for master in decisions.masters}
        self.records: dict[str, Records] = {}
        for name in sorted(self.entities, key=lambda name: len(self._line(name))):
            if self.entities[name].asset or name in self._masters:
                self.records[name] = self._records(self.entities[name])

    def subjects(self, name: str) -> Iterator[Records]:
        """The entity's records. If it has none, those of its nearest heirs."""
        for records in self.records.values():
            line = self._line(records.name)
            if name in line and self.records.keys().isdisjoint(line[1 : line.index(name) + 1]):
                yield records

    def end(self, records: Records, properties: Sequence[str], asset: str | None, spot: Spot) -> End:
        held = {name.lower(): column for name, column in records.held.items()}
        if asset and not records.master:
            raise spot.error(
                f"from_asset and to_asset choose a source of a mastered entity, and {records.name} is none."
            )
        if records.master and (asset or not all(n.lower() in held or records.holder.spelled(n) for n in properties)):
            return self._in_source(records, records.master, properties, asset, spot)
        columns = (held.get(n.lower()) or self._holders.column(records.holder, n, spot, held) for n in properties)
        return End(records, records.holder, tuple(columns), records.guards)

    def key_properties(self, name: str) -> tuple[str, ...]:
        return next((self.entities[each].key for each in self._line(name) if self.entities[each].key), ())

    def _in_source(
        self, records: Records, master: Master, properties: Sequence[str], asset: str | None, spot: Spot
    ) -> End:
        sources = {each.name: each for each in master.sources}
        holders = {name: self._holders.find(name, self._spot.at("masters", master.name)) for name in sources}

        def has(name: str) -> bool:
            keyed = [each.lower() for each in properties] == [sources[name].id.lower()]
            return keyed or all(map(holders[name].spelled, properties))

        if asset:
            fitting = [name for name in sources if asset.lower() in holders[name].spellings]
        else:
            fitting = list(filter(has, sources))
        if len(fitting) != 1:
            raise spot.error(_not_in_one_source(records, properties, asset, fitting, holders))
        holder = holders[fitting[0]]
        columns = tuple(self._holders.column(holder, name, spot) for name in properties)
        return End(records, holder, columns, self._holders.guards(holder, master.attributes), sources[fitting[0]])

    def _line(self, name: str) -> list[str]:
        return lineage_of(name, self._decisions.relationships)

    def _records(self, entity: Entity) -> Records:
        name, master = entity.name.lower(), self._masters.get(entity.name.lower())
        spot = self._spot.at("entities", entity.name)
        if not WORD.fullmatch(name):
            raise spot.error(f'"{entity.name}" cannot be part of a table\'s name. {WORD_RULE}')
        holder = self._holders.find(entity.asset, spot.within("asset")) if entity.asset else None
        if master and holder and holder != of_master(master):
            raise spot.within("asset").error(f"{name} is mastered, so its records are in {master.asset()}. Drop asset.")
        holder = holder or of_master(self._masters[name])
        parent = self._parent(name)
        held = self._held(entity, holder, spot, inherits=parent is None)
        if master:
            held |= {each: each for each in master.attributes if each not in held.values()}
        by_name = {each.lower(): column for each, column in held.items()}
        given = next(filter(None, (self.entities[each].label for each in self._line(name))), None)
        label = by_name.get((given or "name").lower())
        if given and not label and not (parent and (not entity.label or entity.attribute(given))):
            label = self._holders.column(holder, given, spot.within("label"), by_name)
        key = ("golden_id",) if master else self._key(name, holder, by_name, spot)
        guards = self._holders.guards(holder, held.values())
        return Records(entity, holder, master, key, label, held, guards, parent)

    def _parent(self, name: str) -> tuple[Relationship, Records] | None:
        line, parents = self._line(name), parents_of(self._decisions.relationships)
        above = next((each for each in line[1:] if each in self.records), None)
        if above and above != line[1]:
            where = self._spot.at("relationships", parents[name].name, "to")
            raise where.error(f"{line[1]} has no asset, so no record of {name} can be traced to its {above}.")
        return (parents[name], self.records[above]) if above else None

    def _held(self, entity: Entity, holder: Holder, spot: Spot, inherits: bool) -> dict[str, str]:
        for index, attribute in enumerate(entity.attributes):
            where = spot.within("attributes", index)
            if attribute.name.lower() in (ID, LABEL):
                raise where.error(
                    f"The graph has a column {attribute.name} of its own. Give the attribute another name."
                )
            if attribute.column or attribute.held or holder.columns is None:
                self._holders.column(holder, attribute.column or attribute.name, where.within("column"))
        return {attribute.name: column for attribute, column in held_by(entity, holder.columns, inherits)}

    def _key(self, name: str, holder: Holder, held: Mapping[str, str], spot: Spot) -> tuple[str, ...]:
        wanted, contracted = self.key_properties(name), holder.source.key if holder.source else ()
        lacking = [each for each in wanted if each.lower() not in held]
        if wanted and not lacking:
            return tuple(held[each.lower()] for each in wanted)
        if self.entities[name].key:
            problem = f'{holder.name} holds no attribute "{lacking[0]}" of {name}.{suggest(lacking[0], held)}'
            raise spot.within("key").error(problem)
        if not contracted:
            raise spot.error(f"{name} needs a key: the attributes that tell the rows of {holder.name} apart.")
        return contracted


def _not_in_one_source(
    records: Records,
    properties: Sequence[str],
    asset: str | None,
    fitting: Sequence[str],
    holders: Mapping[str, Holder],
) -> str:
    wanted = ", ".join(properties)
    if asset:
        return f'"{asset}" is no source of {records.name}.{suggest(asset, holders)}'
    if fitting:
        return f'{" and ".join(fitting)} each have "{wanted}". Choose one with from_asset or to_asset.'
    known = [*records.held, *(name for holder in holders.values() for name in holder.columns or ())]
    unseen = any(holder.columns is None for holder in holders.values())
    hint = " If a dbt model has it, name that with from_asset or to_asset." if unseen else ""
    return f'{records.name} has no property "{wanted}".{suggest(properties[0], known)}{hint}'
