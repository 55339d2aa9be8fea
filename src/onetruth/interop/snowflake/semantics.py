"""The ontology as one semantic view."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from onetruth.catalog.holdings import asset_of
from onetruth.catalog.model import CatalogColumn, is_stamp
from onetruth.catalog.policy.patterns import current_names, fits
from onetruth.config.inheritance import held_by
from onetruth.config.meaning import Entity
from onetruth.config.ontology import Relationship
from onetruth.interop.snowflake import sql
from onetruth.interop.snowflake.account import Account, Table, is_masked, require_distinct


@dataclass
class _Logical:
    entity: Entity
    table: Table
    keys: list[tuple[str, ...]] = field(default_factory=list)
    leads_to: list["_Logical"] = field(default_factory=list)

    @property
    def alias(self) -> str:
        return sql.name(sql.word(self.entity.name))

    def columns(self, properties: Iterable[str]) -> list[CatalogColumn]:
        """None of them, if one is missing."""
        columns = self.table.asset.columns
        by_name = {column.name.lower(): column for column in columns}
        held = held_by(self.entity, {column.name: column.attribute for column in columns}, inherits=True)
        by_name |= {attribute.name.lower(): by_name[name.lower()] for attribute, name in held}
        wanted = list(map(str.lower, properties))
        return [by_name[name] for name in wanted] if by_name.keys() >= set(wanted) else []

    def spelled(self, columns: Iterable[CatalogColumn]) -> tuple[str, ...]:
        return tuple(self.table.spelled[column.name] for column in columns)

    def reaches(self, other: "_Logical") -> bool:
        return self is other or any(each.reaches(other) for each in self.leads_to)


class SemanticView:
    def __init__(self, account: Account) -> None:
        self._account, self._tables = account, dict(self._logical(account))
        require_distinct((f"the entity {each.entity.name}", each.alias) for each in self._tables.values())
        self.name = account.own("ONTOLOGY")
        self.assets = {each.table.asset.name for each in self._tables.values()}
        self._relationships: list[str] = []
        for each in account.decisions.relationships:
            if each.type != "derives-from" and (cause := self._relate(each)):
                account.notices.append(f"The semantic view leaves out the relationship {each.name}: {cause}.")

    def statement(self) -> str:
        if not self._tables:
            return f"DROP SEMANTIC VIEW IF EXISTS {self.name}"
        tables = [
            f"{each.alias} AS {each.table.name}"
            + "".join(f" {'UNIQUE' if n else 'PRIMARY KEY'} ({', '.join(key)})" for n, key in enumerate(each.keys))
            + _described(each.entity.description)
            for each in self._tables.values()
        ]
        dimensions = [
            f"{each.alias}.{name} AS {each.alias}.{name}{_described(column.description)}"
            for each in self._tables.values()
            for column, name in zip(each.table.asset.columns, each.spelled(each.table.asset.columns), strict=True)
            if not is_stamp(column.name, column.status)
        ]
        clauses = {"TABLES": tables, "RELATIONSHIPS": self._relationships, "DIMENSIONS": dimensions}
        listed = (f"{head} (\n  " + ",\n  ".join(lines) + "\n)" for head, lines in clauses.items() if lines)
        return "\n".join([f"CREATE OR REPLACE SEMANTIC VIEW {self.name}", *listed])

    @staticmethod
    def _logical(account: Account) -> Iterable[tuple[str, _Logical]]:
        for entity in account.decisions.entities:
            asset = asset_of(entity, account.decisions)
            for table in [each for each in account.tables.values() if asset and fits(asset, current_names(each.asset))][
                :1
            ]:
                found = _Logical(entity, table)
                # Masked values are not distinct.
                if (key := found.columns(entity.key)) and not any(map(is_masked, key)):
                    found.keys.append(found.spelled(key))
                yield entity.name.lower(), found

    def _relate(self, each: Relationship) -> str | None:
        """Adds it, or says why not."""
        if each.through:
            return "it is many-to-many"
        if each.subject not in self._tables or each.object not in self._tables:
            return "one end is a vocabulary, or an entity without a table"
        many, one = self._tables[each.subject], self._tables[each.object]
        own = many.columns(each.from_properties or one.entity.key)
        other = one.columns(each.to_properties or one.entity.key)
        if each.multiplicity == "one-to-many":
            many, one, own, other = one, many, other, own
        if not own or not other or each.from_asset or each.to_asset:
            return "its columns are not in the entities' own tables"
        if any(map(is_masked, (*own, *other))):
            return "it joins by a masked column, whose stand-ins would match each other"
        if one.reaches(many):
            return "it would close a cycle"
        many.leads_to.append(one)
        if (key := one.spelled(other)) not in one.keys:
            one.keys.append(key)
        self._relationships.append(
            f"{sql.name(each.name.upper())} AS {many.alias} ({', '.join(many.spelled(own))}) "
            f"REFERENCES {one.alias} ({', '.join(key)})"
        )
        return None


def _described(description: str | None) -> str:
    return f" COMMENT = {sql.text(description)}" if description else ""
