"""Every shipped rule has a project that fails it, and one as near to that as may be that passes."""

import pytest
from paper import Paper

from onetruth.rules.book import shipped
from onetruth.rules.checks.listing import BREAKING, CHECKS

PEOPLE, ORDERS = "{{ source('crm', 'people') }}", "{{ source('web', 'orders') }}"
IDS = f"select id from {PEOPLE}"
EMAIL = "{name: crm__people, columns: [{name: email, sensitivity: [pii_direct]}]}"
CASES = {}


def case(rule, subject, *words):
    """The function sets up the failing project, or with `ok` the passing one."""

    def register(arrange):
        CASES[rule] = (arrange, subject, words)
        return arrange

    return register


@case("tier1-owner", "gold.a", "no owner")
def _(paper, ok):
    paper.model("a", IDS, meta={"tier": 1, "owner": "finance" if ok else " "})


@case("tier1-contract", "gold.a", "no enforced contract")
def _(paper, ok):
    paper.model("a", IDS, meta={"tier": 1}, config={"contract": {"enforced": ok}})


@case("tier1-key-tests", "gold.a", "no unique test on its key (id)")
def _(paper, ok):
    tests = [("not_null", "id"), ("unique", "id", "error" if ok else "warn")]
    paper.model("a", IDS, meta={"tier": 1}, primary_key=["id"], tests=tests)


@case("tier1-upstream", "gold.a", "bronze.crm__people and silver.stg_far")
def _(paper, ok):
    paper.model("stg_far", IDS, meta={"tier": 2 if ok else 3})
    paper.model("stg_near", "select id from {{ ref('stg_far') }}", meta={"tier": 2})
    paper.model("a", "select id from {{ ref('stg_near') }}", meta={"tier": 1})
    paper.govern(f"assets: [{{name: crm__people, tier: {2 if ok else 3}}}]")


def _product(tier):
    def arrange(paper, ok):
        paper.model("a", IDS, meta={"tier": tier})
        paper.govern(f"products: [{{name: book, assets: [a]{', freshness: 24h' * ok}}}]")

    return arrange


case("tier1-freshness", "product:book", "Tier 1", "freshness SLA")(_product(1))
case("tier2-freshness", "product:book", "Tier 2", "freshness SLA")(_product(2))


@case("one-certified-product", "product:one", '"net sales"', "two")
def _(paper, ok):
    paper.model("a", IDS, meta={"certified": True}).model("b", IDS, meta={"certified": not ok})
    paper.govern(
        "products: [{name: one, subject: Net sales, assets: [a]}, {name: two, subject: net sales, assets: [b]}]"
    )


@case("gold-reads-bronze", "gold.a", "bronze.crm__people")
def _(paper, ok):
    paper.model("stg_a", IDS).model("a", "select id from {{ ref('stg_a') }}" if ok else IDS)


@case("gold-reads-private", "gold.a", "silver.stg_a (private to sales)")
def _(paper, ok):
    paper.model("stg_a", IDS, access="private", meta={"domain": "sales"})
    paper.model("a", "select id from {{ ref('stg_a') }}", meta={"domain": "Sales" if ok else "finance"})


@case("cross-pipeline-join", "silver.int_a", "from crm", "from web")
def _(paper, ok):
    name = "master__person" if ok else "stg_people"
    paper.model(name, IDS, meta={"layer": "silver"}).seed("rates", id="BIGINT")
    joins = f"join {{{{ ref('{name}') }}}} p on p.id = o.person_id join {{{{ ref('rates') }}}} r on r.id = o.id"
    paper.model("int_a", f"select o.id from {ORDERS} o {joins}")


@case("calculation-outside-marts", "silver.stg_a", "net")
def _(paper, ok):
    value = "case when amount - tax > 0 then amount / 100 end" if ok else "amount - tax"
    paper.model("stg_a", f"select {value} as net from {ORDERS}", {"net": "DOUBLE"})
    paper.model("a", f"select amount - tax as net from {ORDERS}", {"net": "DOUBLE"})


@case("view-depth", "gold.v4", "5 views", "gold.v0")
def _(paper, ok):
    for n in range(5):
        sql = f"select id from {{{{ ref('v{n - 1}') }}}}" if n else IDS
        paper.model(f"v{n}", sql, config={"materialized": "table" if ok and n == 2 else "view"})


@case("select-star", "gold.a", "SELECT *", "bronze.crm__people")
def _(paper, ok):
    paper.model("a", f"with p as (select * from {PEOPLE}), f as (select {'id' if ok else '*'} from p) select * from f")


@case("table-alias", "gold.a", "bronze.web__orders")
def _(paper, ok):
    paper.model("a", f"select p.id from {PEOPLE} p join {ORDERS} {'orders' * ok} on orders.person_id = p.id")


@case("qualified-columns", "gold.a", "amount")
def _(paper, ok):
    paper.model("a", f"select {'o.' * ok}amount from {PEOPLE} p join {ORDERS} o on o.person_id = p.id")


@case("unknown-function", "gold.a", "nvl2", "DuckDB lacks")
def _(paper, ok):
    paper.model("a", f"select {'if' if ok else 'nvl2'}(coalesce(id, 0) > 0, ifnull(id, 1), abs(id)) as n from {PEOPLE}")


def _property(key):
    return lambda paper, ok: paper.model("a", IDS, meta={"tier": 2} | ({key: "x"} if ok else {}))


case("needs-owner", "gold.a", "no owner")(_property("owner"))
case("needs-steward", "gold.a", "no steward")(_property("steward"))
case("needs-description", "gold.a", "no description")(_property("description"))


@case("needs-classification", "bronze.crm__people", "no classification")
def _(paper, ok):
    paper.govern(f"assets: [{EMAIL * ok}]")


@case("needs-source-system", "bronze.rates", "no source system")
def _(paper, ok):
    paper.seed("rates", id="BIGINT").govern(f"systems: [{{name: sheet, kind: spreadsheet, feeds: [{'rates' * ok}]}}]")


@case("needs-approved-definition", "attribute:person.email", "no approved definition")
def _(paper, ok):
    paper.govern(
        f"entities: [{{name: person, attributes: [{{name: email, definition: x{', approved_by: kim' * ok}}}]}}]"
    )


@case("key-not-implemented", "entity:person", "email")
def _(paper, ok):
    paper.govern("entities: [{name: person, key: [email], attributes: [{name: email}]}]", "entities")
    paper.govern(f"assets: [{'{name: crm__people, columns: [{name: email, attribute: person.email}]}' * ok}]")


@case("system-column", "gold.a", "_batch_id is renamed to batch", "_loaded_at is VARCHAR")
def _(paper, ok):
    name, kind = ("_batch_id", "TIMESTAMP") if ok else ("batch", "VARCHAR")
    sql = f"select _batch_id as {name}, cast(now() as {kind}) as _loaded_at from {PEOPLE}"
    paper.model("a", sql, {name: "BIGINT", "_loaded_at": kind})


@case("unknown-lineage", "gold.a", "elsewhere")
def _(paper, ok):
    paper.model("a", IDS if ok else "select id from elsewhere", {"id": "BIGINT"})


@case("lapsed-declassification", "gold.a", "gold.a.n", "kim")
def _(paper, ok):
    decided = "{name: a, columns: [{name: n, declassify: {tags: [pii_direct], reason: A count., by: kim%s}}]}"
    paper.model("a", f"select count(email) as n from {PEOPLE}").govern(f"assets: [{EMAIL}, {decided % ''}]")
    key = paper._evidence().catalog.assets["gold.a"].columns[0].calculation_key
    paper.govern(f"assets: [{EMAIL}, {decided % f', fingerprint: {key!r}'}]")
    paper.model("a", f"select {'COUNT' if ok else 'max'}(email) as n from {PEOPLE}")


@case("broad-access", "gold.a", "staff", "10 of 12 users", "email")
def _(paper, ok):
    users = [{"name": f"u{n}", "roles": ["staff"] if n < (6 if ok else 10) else []} for n in range(12)]
    roles = [{"name": "staff", "read": ["gold.*"], "unmask": ["pii_direct"]}, {"name": "everyone", "read": ["gold.*"]}]
    paper.model("a", f"select id, email from {PEOPLE}").govern(f"assets: [{EMAIL}]")
    paper.govern({"users": users, "roles": roles}, "access")


@case("untagged-join-key", "gold.a", "bronze.web__orders.buyer", "bronze.crm__people.email", "pii_direct")
def _(paper, ok):
    sql = f"with o as (select id, buyer as who from {ORDERS}) select o.who from o join {PEOPLE} p on p.email = o.who"
    tagged = ", {name: web__orders, columns: [{name: buyer, sensitivity: [pii_direct]}]}"
    paper.model("a", sql).govern(f"assets: [{EMAIL}{tagged * ok}]")


@case("deprecated-still-read", "gold.old", "2020-01-01", "gold.a")
def _(paper, ok):
    paper.model("old", IDS, deprecation_date=f"{2999 if ok else 2020}-01-01T00:00:00+00:00")
    paper.model("a", "select id from {{ ref('old') }}")


def test_every_rule_has_a_check_and_a_case():
    """Those that compare two Catalogs have theirs among the tests of the review."""
    assert shipped().keys() == CHECKS.keys() == CASES.keys() | BREAKING.keys()


@pytest.mark.parametrize("rule", CASES)
def test_a_rule_finds_its_fault(rule, tmp_path):
    arrange, subject, words = CASES[rule]
    arrange(paper := Paper(tmp_path), False)
    (finding,) = (finding for finding in paper.found(rule) if finding.subject == subject)
    assert [word for word in words if word not in finding.message] == []
    assert finding.remedy and finding.file and finding.line >= 1


@pytest.mark.parametrize("rule", CASES)
def test_a_rule_passes_what_is_right(rule, tmp_path):
    arrange, subject, _ = CASES[rule]
    arrange(paper := Paper(tmp_path), True)
    assert [f.message for f in paper.found(rule) if f.subject == subject or not rule.startswith("needs-")] == []


def test_only_tier_1_safety_and_breaking_rules_block():
    blocking = {
        name for name, rule in shipped().items() if rule.blocks and not name.startswith(("tier1-", "breaking-"))
    }
    assert blocking == {"lapsed-declassification", "broad-access"}


def test_a_constraint_of_an_enforced_contract_tests_the_key(tmp_path):
    paper, key = Paper(tmp_path), {"id": {"name": "id", "constraints": [{"type": "primary_key"}]}}
    for enforced, count in ((True, 0), (False, 1)):
        paper.model(
            "a", IDS, meta={"tier": 1}, primary_key=["id"], columns=key, config={"contract": {"enforced": enforced}}
        )
        assert len(paper.found("tier1-key-tests")) == count


def test_gold_that_reads_bronze_is_only_advice_where_its_layer_was_inferred(tmp_path):
    paper = Paper(tmp_path).model("a", IDS).model("b", f"select id\nfrom {PEOPLE}", meta={"layer": "gold"})
    found = [(f.subject, f.severity, f.line) for f in paper.found("gold-reads-bronze")]
    assert found == [("gold.b", "warning", 2), ("gold.a", "advice", 1)]


def test_another_engine_is_judged_by_the_list_that_it_exported(tmp_path):
    paper = Paper(tmp_path, "snowflake").model("a", f"select nvl2(id, 1, 2) as a, list_sum(id) as b from {PEOPLE}")
    assert paper.found("unknown-function") == ()
    paper.write("functions.csv", "created_on,name\n2026,NVL2\n")
    paper.govern("rules: [{name: unknown-function, options: {list: functions.csv}}]")
    assert [finding.causes for finding in paper.found("unknown-function")] == [("list_sum",)]
    paper.govern("rules: [{name: unknown-function, options: {engine: duckdb}}]")
    assert [finding.causes for finding in paper.found("unknown-function")] == [("nvl2",)]


def test_a_function_that_a_hook_creates_is_known(tmp_path):
    hook = {"pre-hook": [{"sql": "create or replace macro {{ target.schema }}.twice(x) as x * 2"}]}
    assert (
        Paper(tmp_path).model("a", f"select twice(id) as n from {PEOPLE}", config=hook).found("unknown-function") == ()
    )


def test_a_missing_alias_is_found_on_the_line_that_lacks_it(tmp_path):
    sql = f"with c as (select id from {ORDERS})\nselect c.id from c\njoin {ORDERS} o on true\ncross join {ORDERS}"
    assert [finding.line for finding in Paper(tmp_path).model("a", sql).found("table-alias")] == [4]
