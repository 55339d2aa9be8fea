"""Finds the asset that the ontology names, and what can be known of its columns before a build."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from onetruth.catalog.names import LAYERS
from onetruth.catalog.policy.patterns import fits
from onetruth.config.governance import Decisions
from onetruth.config.inheritance import Spot
from onetruth.config.masters import SOURCE, Master
from onetruth.config.sources import Source
from onetruth.engines.duckdb import modelling as sql
from onetruth.errors import suggest
from onetruth.ontology.dbt_project import DbtProject, named


@dataclass(frozen=True)
class Holder:
    name: str
    table: str
    """How dbt refers to it."""
    columns: Mapping[str, str | None] | None = None
    """Each column's attribute, where a contract or a master lists the columns."""
    source: Source | None = None

    @property
    def spellings(self) -> tuple[str, ...]:
        bare = self.name.rpartition(".")[2]
        layered = (self.name,) if "." in self.name else tuple(f"{layer}.{bare}" for layer in LAYERS)
        return (*layered, bare, *([self.source.name.lower()] if self.source else []))

    def spelled(self, column: str) -> str | None:
        return next((name for name in self.columns or () if name.lower() == column.lower()), None)


class Holders:
    def __init__(self, decisions: Decisions, project: DbtProject) -> None:
        self._decisions, self._project = decisions, project
        known = [*map(_of_source, decisions.sources), *map(of_master, decisions.masters)]
        self._known = {spelling: holder for holder in known for spelling in holder.spellings}
        self.unverified: dict[str, tuple[Holder, Spot]] = {}
        """Where each column is written that only a build can tell the existence of."""

    def find(self, text: str, spot: Spot) -> Holder:
        name = text.strip().lower()
        layer, _, bare = name.rpartition(".")
        if name in self._known:
            return self._known[name]
        if layer == "bronze" and bare in self._known:
            raise spot.error(f"{name} is untyped text. Name the table under its contract: silver.{bare}.")
        if layer in ("", *LAYERS) and (table := self._in_dbt(bare)):
            return Holder(name, table)
        near = [*(each.name for each in self._known.values()), *(f"{layer}.{s}" for s in self._project.stems)]
        raise spot.error(f'No asset is named "{text}".{suggest(name, (each.lstrip(".") for each in near))}')

    def column(self, holder: Holder, name: str, spot: Spot, others: Iterable[str] = ()) -> str:
        """`others` are further names that would have done."""
        if holder.columns is None:
            self.unverified.setdefault(name.lower(), (holder, spot))
            return name
        if found := holder.spelled(name):
            return found
        raise spot.error(f'{holder.name} has no column "{name}".{suggest(name, (*holder.columns, *others))}')

    def guards(self, holder: Holder, declared: Iterable[str] = ()) -> tuple[str, ...]:
        """The columns that row policies may filter it by. What is made from it must copy them, or is denied."""
        had = {name.lower(): name for name in (declared if holder.columns is None else holder.columns)}
        found = []
        for policy in self._decisions.row_policies:
            is_named = any(fits(text, holder.spellings) for text in policy.assets)
            if policy.column.lower() in had and (is_named or not holder.source):
                found.append(had[policy.column.lower()])
            elif holder.columns is None and any(text.lower() in holder.spellings for text in policy.assets):
                found.append(policy.column)
        return tuple({name.lower(): name for name in found}.values())

    def _in_dbt(self, bare: str) -> str | None:
        project = self._project
        model, _, version = bare.rpartition("_v")
        for entry in project.entries("models", "versions"):
            versions = [str(each.get("v")) for each in entry.get("versions") or () if isinstance(each, dict)]
            if versions and entry["name"].lower() == bare:
                return sql.ref(entry["name"])
            for found in versions if entry["name"].lower() == model else ():
                if found.lower().replace(".", "_") == version:
                    return sql.ref(entry["name"], found)
        if bare in project.stems:
            return sql.ref(project.stems[bare])
        for entry in project.entries("snapshots", bare):
            if entry["name"].lower() == bare:
                return sql.ref(entry["name"])
        for entry in project.entries("sources", bare.rpartition("__")[2]):
            for table in named(entry.get("tables")):
                if f"{entry['name']}__{table['name']}".lower() == bare:
                    return sql.source(entry["name"], table["name"])
        return sql.ref(bare) if project.awaits_packages or project.snapshot_block(bare) else None


def _of_source(source: Source) -> Holder:
    columns = {column.name: column.attribute for column in source.columns}
    return Holder(source.silver, sql.source(source.system, source.table), columns, source)


def of_master(master: Master) -> Holder:
    columns = dict.fromkeys(("golden_id", *master.attributes))
    return Holder(master.asset(), sql.source(SOURCE, master.table()), columns)
