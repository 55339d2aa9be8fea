"""Puts the export together. Its scripts take access away first and give it last, so a failure opens nothing."""

from collections.abc import Iterator

from onetruth.config.monitoring import Rates
from onetruth.interop.bundles import Bundle, Record
from onetruth.interop.snowflake import sql
from onetruth.interop.snowflake.account import Account, Table
from onetruth.interop.snowflake.erasure import plans
from onetruth.interop.snowflake.hook import macros
from onetruth.interop.snowflake.masks import Masks
from onetruth.interop.snowflake.roles import Privilege, Roles
from onetruth.interop.snowflake.rows import Rows
from onetruth.interop.snowflake.semantics import SemanticView
from onetruth.interop.snowflake.shares import share_schema, sharing
from onetruth.interop.snowflake.workloads import warehouses
from onetruth.shares.offers import has_ended


def snowflake_bundle(account: Account, rates: Rates, build_role: str | None, earlier: Record) -> Bundle:
    masks, rows = Masks(account), Rows(account)
    roles, view = Roles(account, rows), SemanticView(account)
    shares = [share for share in account.decisions.shares if not has_ended(share)]
    made = {"ROLE": set(roles.described), "SHARE": {account.named(share.name) for share in shares}}
    ever = {kind: names.union(earlier.objects.get(kind, ())) for kind, names in made.items()}
    ever["SHARE"] |= {account.named(share.name) for share in account.decisions.shares}
    gone = {kind: sorted(ever[kind] - made[kind]) for kind in made}

    def changes(table: Table) -> list[str]:
        return [*masks.tagging(table), *rows.attaching(table)]

    privileges = [*roles.privileges(), *_on_view(account, roles, view)]
    dropped = [f"DROP ROLE IF EXISTS {sql.name(name)}" for name in gone["ROLE"]]
    altered = (f"ALTER {t.kind} {t.name} {change}" for t in account.tables.values() for change in changes(t))
    shared = [account.operator_only()]
    for name in gone["SHARE"]:
        shared += [f"DROP SHARE IF EXISTS {sql.name(name)}", f"DROP SCHEMA IF EXISTS {share_schema(account, name)}"]
    shared += [statement for share in shares for statement in sharing(account, share)]
    files = {
        "1_setup.sql": sql.script(
            "The database for policies, and the role that sees all.", _setup(account, build_role)
        ),
        "2_roles.sql": sql.script(
            "Roles are made anew, which takes their grants away.", [*dropped, *roles.definitions()]
        ),
        "3_policies.sql": sql.script("Tags and policies.", [*masks.definitions(), *rows.definitions()]),
        "4_tables.sql": sql.script("Puts them on the tables. It replaces a table's row access policy.", altered),
        "5_warehouses.sql": sql.script("A warehouse and a monitor for each workload.", warehouses(account, rates)),
        "6_semantic_view.sql": sql.script("The ontology.", [view.statement()]),
        "7_grants.sql": sql.script("Run this only if the scripts before it succeeded.", roles.grants(privileges)),
        "shares.sql": sql.script("Run this after each dbt run: recipients read copies.", shared),
        "terraform/roles.tf": roles.terraform(privileges),
        "macros/onetruth.sql": macros(account, changes, roles.readers_of),
    }
    files |= {f"erasure/{name}.sql": text for name, text in plans(account)}
    objects = {kind: tuple(sorted(names)) for kind, names in ever.items()}
    return Bundle(files, len(masks.treatments), tuple(account.notices), objects)


def _setup(account: Account, build_role: str | None) -> Iterator[str]:
    database, schema = sql.name(account.prefix), sql.name(account.prefix, "GOVERNANCE")
    operator = sql.name(account.operator)
    yield f"CREATE DATABASE IF NOT EXISTS {database}"
    yield f"CREATE SCHEMA IF NOT EXISTS {schema}"
    yield f"CREATE ROLE IF NOT EXISTS {operator} COMMENT = 'Sees every row, unmasked. For dbt and erasure.'"
    yield f"GRANT USAGE ON DATABASE {database} TO ROLE {operator}"
    yield f"GRANT USAGE ON SCHEMA {schema} TO ROLE {operator}"
    yield f"GRANT APPLY TAG ON ACCOUNT TO ROLE {operator}"
    yield f"GRANT APPLY MASKING POLICY ON ACCOUNT TO ROLE {operator}"
    yield f"GRANT APPLY ROW ACCESS POLICY ON ACCOUNT TO ROLE {operator}"
    if build_role:
        yield f"GRANT ROLE {operator} TO ROLE {sql.name(build_role.upper())}"
    else:
        account.notices.append(
            f"Grant {account.operator} to dbt's role, or name that with --build-role. Otherwise dbt builds from "
            "masked and filtered rows."
        )


def _on_view(account: Account, roles: Roles, view: SemanticView) -> Iterator[Privilege]:
    """Reading a semantic view takes no grant on its tables, so it goes only to those who have them all."""
    for role in (role for role, assets in roles.reads.items() if view.assets and assets >= view.assets):
        yield Privilege(role, "USAGE", "DATABASE", sql.name(account.prefix))
        yield Privilege(role, "USAGE", "SCHEMA", sql.name(account.prefix, "GOVERNANCE"))
        yield Privilege(role, "SELECT", "SEMANTIC VIEW", view.name)
