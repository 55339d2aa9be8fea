"""What the project's assets, roles and users are called in Snowflake."""

import re
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass

from onetruth.catalog.model import Asset, CatalogColumn
from onetruth.catalog.policy.roles import reader_named
from onetruth.catalog.policy.sight import Policy
from onetruth.config.access import Role
from onetruth.config.labels import MASKING
from onetruth.errors import ConfigError, UsageError
from onetruth.interop.bundles import some
from onetruth.interop.snowflake import sql

_KINDS = {"view": "VIEW", "dynamic_table": "DYNAMIC TABLE"}


@dataclass(frozen=True)
class Table:
    asset: Asset
    parts: tuple[str, ...]
    spelled: dict[str, str]
    """Each column's name, quoted."""

    @property
    def name(self) -> str:
        return sql.name(*self.parts)

    @property
    def kind(self) -> str:
        return _KINDS.get(self.asset.materialized or "", "TABLE")


class Account:
    def __init__(self, policy: Policy, prefix: str, database: str | None, built: Container[str] | None) -> None:
        """`built` has the dbt nodes whose tables exist, unless all do."""
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", prefix):
            raise UsageError(f'"{prefix}" cannot be a prefix. Use up to 64 letters, digits and _, with a letter first.')
        self.policy, self.decisions, self.prefix = policy, policy.decisions, prefix.upper()
        self.operator = f"{self.prefix}__OPERATOR"
        self.notices: list[str] = []
        outside = {share.recipient.lower() for share in self.decisions.shares}
        inside = (user for user in self.decisions.users if user.name.lower() not in outside)
        self.readers = [reader_named(self.decisions, user.name) for user in inside]
        self.tables = self._tables(database, built)
        roles = [(f"the role {each.name}", self.named(each.name)) for each in self.decisions.roles]
        roles += [(f"the user {each.name}", self.personal(each.name)) for each in self.readers]
        require_distinct([("the operator", self.operator), *roles])
        for noun, entries in (("workload", self.decisions.workloads), ("share", self.decisions.shares)):
            require_distinct((f"the {noun} {each.name}", self.named(each.name)) for each in entries)

    def named(self, name: str) -> str:
        """A role, a warehouse or a share."""
        return f"{self.prefix}_{sql.word(name)}"

    def personal(self, user: str) -> str:
        return f"{self.prefix}__USER_{sql.word(user)}"

    def own(self, name: str) -> str:
        """A tag, a policy or a table that policies read."""
        return sql.name(self.prefix, "GOVERNANCE", name)

    @property
    def is_operator(self) -> str:
        return f"IS_ROLE_IN_SESSION({sql.text(self.operator)})"

    def in_session(self, fits: Callable[[Role], bool]) -> str:
        roles = filter(fits, self.decisions.roles)
        return sql.any_of(f"IS_ROLE_IN_SESSION({sql.text(self.named(role.name))})" for role in roles)

    def has_any(self, roles: Iterable[str]) -> str:
        wanted = set(map(str.lower, roles))
        return self.in_session(lambda role: role.name.lower() in wanted)

    def operator_only(self) -> str:
        """A statement that stops a script whose reads would be masked or filtered."""
        message = sql.text(f"Run this with the role {self.operator} in the session.")
        return (
            f"EXECUTE IMMEDIATE $$\nDECLARE refused EXCEPTION (-20001, {message});\n"
            f"BEGIN\n  IF (NOT (SELECT {self.is_operator})) THEN RAISE refused; END IF;\nEND;\n$$"
        )

    def _tables(self, database: str | None, built: Container[str] | None) -> dict[str, Table]:
        catalog, tables, unknown = self.policy.catalog, {}, []
        is_native = catalog.dialect == "snowflake"
        if not is_native and not database:
            raise UsageError(
                f"This project was built on {catalog.dialect}. Name the database that holds it in Snowflake: "
                "--database ANALYTICS"
            )
        if is_native and database:
            raise UsageError("dbt's artifacts say which database holds each table. Leave out --database.")
        for asset in catalog.assets.values():
            if len(asset.relation) < 2 or asset.same_table_as or asset.kind == "external":
                continue
            if (
                not asset.complete
                or not asset.columns
                or (built is not None and asset.node_id not in built and not asset.source)
            ):
                unknown.append(asset.name)
                continue
            parts = tuple(map(str.upper, (database, *asset.relation[-2:]))) if database else asset.relation
            spelled = {c.name: sql.name(c.spelling or c.name if is_native else c.name.upper()) for c in asset.columns}
            tables[asset.name] = Table(asset, parts, spelled)
        if unknown:
            self.notices.append(
                f"Neither protected nor granted, since their tables or columns are not known: {some(unknown)}. "
                "Build them, run `dbt docs generate`, and export again."
            )
        return tables


def is_masked(column: CatalogColumn) -> bool:
    return bool(MASKING.intersection(column.tags) or column.licenses)


def require_distinct(names: Iterable[tuple[str, str]]) -> None:
    seen: dict[str, str] = {}
    for meant, name in names:
        if seen.setdefault(name, meant) != meant:
            raise ConfigError(f"In Snowflake, {seen[name]} and {meant} would both be {name}. Rename one.")
