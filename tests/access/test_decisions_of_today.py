"""A read is judged by its release's tags and by today's decisions."""

from datetime import UTC, datetime, timedelta

import pytest
from access.guarded import ADA

from onetruth import ConfigError, Refusal, UsageError, open
from onetruth.config.labels import MASKING

TOTAL = "select sum(revenue) from gold.regions"
CONFIDENTIAL = ('"decimal(18,2)"}', '"decimal(18,2)", sensitivity: [confidential]}')


def test_a_new_tag_protects_at_once_and_a_removed_one_only_after_a_run(guarded):
    assert guarded.value(TOTAL, "pat") == "55.00"
    guarded.edit("governance/sources.yml", *CONFIDENTIAL)
    guarded.edit("governance/meaning.yml", "[pii_indirect]", "[public]")
    assert (guarded.value(TOTAL, "pat"), guarded.rows(ADA, "ana")[0][2]) == (None, None)
    guarded.publish()
    assert (guarded.rows(ADA, "ana")[0][2], guarded.rows(ADA, "ana", release=1)[0][2]) == ("1980-01-02", None)


def test_a_tag_in_dbts_yaml_protects_at_once_too(guarded):
    tagged = {"name": "amount", "config": {"meta": {"sensitivity": ["confidential"]}}}
    guarded.write("models/staging/staging.yml", {"models": [{"name": "stg_orders", "columns": [tagged]}]})
    assert open(guarded.root).sql(TOTAL, "pat").rows == [[None]]


def test_a_rollback_lifts_no_mask_and_a_lost_column_is_masked_until_a_rename_is_declared(guarded):
    guarded.model(
        "marts/people", "select customer_id as person, name, email, region, born from {{ ref('stg_customers') }}"
    )
    guarded.edit("models/marts/sales.sql", "'incremental'", "'incremental', meta={'sensitivity': ['confidential']}")
    guarded.publish()
    guarded.rollback()
    assert guarded.value(TOTAL, "pat") is None
    assert guarded.column("select customer_id from people", "ana") == [None, None]
    renamed = {"name": "gold.people", "columns": [{"name": "person", "previous_names": ["customer_id"]}]}
    guarded.write("governance/renamed.yml", {"assets": [renamed]})
    assert guarded.column("select customer_id from people order by 1", "ana") == [1, 3]


def test_a_renamed_asset_keeps_its_policy_in_old_releases(guarded):
    (guarded.root / "models/marts/people.sql").rename(guarded.root / "models/marts/persons.sql")
    guarded.edit("governance/access.yml", "gold.people", "gold.persons")
    assert guarded.value("select count(*) from gold.people", "ana") == 2
    guarded.write("governance/renamed.yml", {"assets": [{"name": "gold.persons", "previous_names": ["gold.people"]}]})
    guarded.publish()
    assert guarded.rows("select customer_id, email from people order by 1", "ana", release=1) == [
        [1, "***"],
        [3, "***"],
    ]


@pytest.mark.parametrize(
    ("decisions", "cause"),
    [
        ("assets: [{name: gold.peple, sensitivity: [confidential]}]", "gold.peple"),
        ("assets: [{name: gold.people, columns: [{name: regin, sensitivity: [confidential]}]}]", "gold.people.regin"),
        ("row_policies: [{name: more, assets: [gold.regins], column: region, attribute: region}]", "gold.regins"),
        ("licenses: [{name: terms, covers: [gold.people.regin]}]", "regin"),
        ("users: [{name: bob, roles: [analist]}]", 'Did you mean "analyst"'),
        ("roles: [{name: a, inherits: [b]}, {name: b, inherits: [a]}]", "inherit from each other"),
        ("assets: [", "not valid YAML"),
    ],
)
def test_a_mistake_in_a_protection_denies_everyone_but_the_operator(guarded, decisions, cause):
    guarded.write("governance/more.yml", decisions)
    with pytest.raises(ConfigError, match=rf"governance/more\.yml:\d.*{cause}"):
        guarded.sql(TOTAL, "pat")
    assert guarded.value(TOTAL) == "55.00"


def test_a_protection_for_what_the_next_run_will_build_denies_nobody(guarded):
    guarded.model("marts/wages", "select 1 as wage")
    guarded.edit("models/marts/people.sql", "born from", "born, 1 as wage from")
    tagged = [{"name": "wage", "sensitivity": ["confidential"]}]
    guarded.write("governance/more.yml", {"assets": [{"name": n, "columns": tagged} for n in ("gold.wages", "people")]})
    assert guarded.value(TOTAL, "pat") == "55.00"


def test_a_licence_masks_for_everyone_from_the_day_after_it_ends(guarded):
    today = datetime.now(UTC).date()
    terms = {"name": "prices", "covers": ["silver.web__orders.amount"], "expires": str(today)}
    guarded.write("governance/licences.yml", {"licenses": [terms]})
    assert guarded.value(TOTAL, "pat") is None
    guarded.edit("governance/access.yml", "unmask: [", "unmask: [licensed, ")
    assert guarded.value(TOTAL, "pat") == "55.00"
    guarded.edit("governance/licences.yml", str(today), str(today - timedelta(days=1)))
    assert (guarded.value(TOTAL, "pat"), guarded.value(TOTAL)) == (None, "55.00")
    assert "the licence prices ended" in guarded.access("pat", column="regions.revenue").users[0].why
    (warning,) = guarded.sql(TOTAL, "pat").receipt.warnings
    assert warning.startswith("Masked for every user, since the licence prices ended on")


def test_raw_values_have_every_tag_of_their_source(guarded):
    guarded.deliver("second", [11], "12,1,lots,2026-01-01\n")
    guarded.write("landing/customers/customers.csv", guarded.CUSTOMERS + "x,Ed Pike,ed@example.com,EU,1970-01-01\n")
    guarded.edit("landing/orders/second.csv", "ordered_on\n", "ordered_on,note\n")
    guarded.edit("landing/orders/second.csv", "-12\n", "-12,call Ada\n")
    guarded.publish()
    letters = "select source, raw, length(row_hash) > 3 from governance.dead_letters order by 1"
    assert guarded.rows(letters, "eli") == [
        ["crm.customers", "***", False],
        ["web.orders", "12,1,lots,2026-01-01", True],
    ]
    assert guarded.rows("select distinct email, _row_hash, _payload from bronze.crm__customers", "eli") == [["***"] * 3]

    notes = "select max(note), max(amount) from bronze.web__orders where order_id = '11'"
    assert guarded.rows(notes, "eli") == [["call Ada", "11.00"]]
    declared = "type: date}\n      - {name: note, type: varchar, optional: true, sensitivity: [pii_direct]}\n"
    guarded.edit("governance/sources.yml", "type: date}\n", declared)
    assert (guarded.rows(notes, "eli"), guarded.rows(letters, "eli")[1][1]) == ([["***", "11.00"]], "***")

    guarded.edit("governance/access.yml", "[gold.people,", "[silver.crm__customers,")
    assert [letter[0] for letter in guarded.rows(letters, "eli")] == ["web.orders"]
    with pytest.raises(Refusal, match=r"holds rows of silver\.crm__customers"):
        guarded.sql("from bronze.crm__customers", "eli")


def test_grants_by_layer_domain_product_and_asset(guarded):
    def readable(*read):
        guarded.write(
            "governance/bob.yml", {"roles": [{"name": "r", "read": read}], "users": [{"name": "bob", "roles": ["r"]}]}
        )
        return [asset.asset for asset in guarded.access("bob").assets]

    guarded.write("governance/products.yml", {"products": [{"name": "book", "domain": "crm", "assets": ["people"]}]})
    guarded.edit("governance/meaning.yml", "owner: finance", "domain: finance")
    assert readable() == []
    assert readable("gold.*") == ["gold.people", "gold.regions", "gold.sales"]
    assert readable("product:book", "regions") == ["gold.people", "gold.regions"]
    assert readable("domain:finance", "domain:CRM") == ["gold.people", "gold.sales"]
    assert not any(name.startswith("governance.") for name in readable("*"))
    assert readable("governance.dead_letters") == ["governance.dead_letters"]
    with pytest.raises(Refusal, match='" is no asset that bob may read'):
        guarded.sql("from gold.sales", "bob")
    with pytest.raises(Refusal, match='No user is named "eve"'):
        guarded.sql("select 1", "eve")
    with pytest.raises(UsageError, match='Did you mean "bob"'):
        guarded.access("bobb")


def test_who_can_see_a_column_and_why(shared):
    found = shared.access(column="gold.sales.buyer")
    assert found.reasons[0].cause == "mapped to person.email"
    assert found.reasons[0].path == ("silver.crm__customers.email", "silver.stg_customers.email", "gold.sales.buyer")
    assert {viewer.user: viewer.sees for viewer in found.users} == {
        **dict.fromkeys(("ana", "noa", "eli"), "masked"),
        "pat": "clear",
    }
    shown = shared.call("access", "--column", "sales.buyer").stdout + shared.call("access", "ana").stdout
    assert "gold_reader reads gold.*; officer unmasks pii_direct" in shown
    assert "only rows where region is EU (own_region)" in shown


def test_protections_reach_a_release_from_before_renames_that_nobody_declared(guarded):
    guarded.edit("governance/sources.yml", "{name: amount,", "{name: gross, header: amount,")
    guarded.edit("models/staging/stg_orders.sql", "amount,", "gross as amount,")
    (guarded.root / "models/marts/people.sql").rename(guarded.root / "models/marts/persons.sql")
    guarded.edit("governance/access.yml", "gold.people", "gold.persons")
    guarded.publish()
    guarded.edit("governance/sources.yml", *CONFIDENTIAL)
    assert guarded.value(TOTAL, "pat", release=1) is None
    guarded.edit("governance/access.yml", "governance.*]", f"governance.*], unmask: {sorted(MASKING)}")
    with pytest.raises(Refusal, match="its row policies cannot be told"):
        guarded.sql("from gold.people", "eli", release=1)


def test_old_values_and_their_statistics_stay_masked_when_their_tag_has_gone(guarded):
    guarded.edit("governance/sources.yml", *CONFIDENTIAL)
    guarded.model("marts/bands", "select amount as band from {{ ref('stg_orders') }}")
    guarded.publish()
    guarded.model("marts/bands", "select order_id * 100 as band from {{ ref('stg_orders') }}")
    guarded.edit("governance/sources.yml", f"      - {{name: amount, type: {CONFIDENTIAL[1]}\n", "")
    guarded.edit("models/staging/stg_orders.sql", "amount,", "0 as amount,")
    guarded.publish()
    means = (
        "select value from governance.observability_metrics where column_name = 'band' and metric = 'mean' order by 1"
    )
    assert (guarded.column(means), guarded.column(means, "eli")) == ([5.5, 550], [550, None])
    assert guarded.rows("select max(amount), max(order_id) from bronze.web__orders", "eli") == [["***", "9"]]
    reason = guarded.access(column="bronze.web__orders.amount").reasons[0]
    assert reason.cause == "a column that has left the contract had it"
