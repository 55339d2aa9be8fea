"""A row policy reaches everything that is made from the assets it names."""

import pytest
from access.guarded import ACCESS

from onetruth import Refusal

MODELS = {
    "renamed": "select customer_id, region as area from {{ ref('people') }}",
    "inlined": "{{ config(materialized='ephemeral') }} select * from {{ ref('renamed') }}",
    "through": "select area, count(*) as n from {{ ref('inlined') }} group by area",
    "stacked": "select region from {{ ref('people') }} union all select region from {{ ref('sales') }}",
    "paired": "select a.region as one, b.region as other from {{ ref('people') }} a, {{ ref('people') }} b",
    "listed": "select customer_id from {{ ref('people') }}",
    "lowered": "select lower(region) as region from {{ ref('people') }}",
    "borrowed": "select c.region, p.born from {{ ref('people') }} p, {{ ref('stg_customers') }} c",
    "mixed": "select region from {{ ref('people') }} union all select buyer from {{ ref('sales') }}",
    "relabelled": "select region, 0 as n from {{ ref('people') }} union select 'EU', amount from {{ ref('sales') }}",
    "laundered": "select p.region, l.customer_id from {{ ref('people') }} p, {{ ref('listed') }} l",
    "tested": "select 1 as n where exists (select 1 from {{ ref('people') }})",
    "below": "select * from {{ ref('listed') }}",
}


@pytest.fixture(scope="module")
def wide(built_shop, tmp_path_factory):
    shop = built_shop.copy(tmp_path_factory.mktemp("wide") / "shop")
    shop.write("governance/access.yml", ACCESS)
    for name, sql in MODELS.items():
        shop.model(f"marts/{name}", sql)
    shop.publish()
    return shop


@pytest.mark.parametrize(
    ("asset", "counts"),
    [
        ("people", [2, 0, 4]),
        ("regions", [1, 0, 2]),
        ("renamed", [2, 0, 4]),
        ("through", [1, 0, 2]),
        ("stacked", [7, 0, 14]),
        ("paired", [4, 0, 16]),
    ],
)
def test_it_follows_an_unchanged_copy_of_its_column(wide, asset, counts):
    assert [wide.value(f"select count(*) from {asset}", user) for user in ("ana", "noa", "pat")] == counts
    assert [wide.sql(f"from {asset}", user).receipt.row_policies for user in ("ana", "pat")] == [["own_region"], []]


@pytest.mark.parametrize(
    "asset", ["listed", "lowered", "borrowed", "mixed", "relabelled", "laundered", "tested", "below"]
)
def test_a_descendant_without_one_is_denied_to_all_but_the_exempt(wide, asset):
    with pytest.raises(Refusal, match="no unchanged copy"):
        wide.sql(f"from {asset}", "ana")
    assert wide.rows(f"from {asset}", "pat")


def test_its_owner_can_record_why_a_descendant_is_safe(wide, tmp_path):
    shop = wide.copy(tmp_path / "shop")
    safe = {"policy": "own_region", "reason": "IDs say nothing.", "by": "sales-ops"}
    file = shop.write("governance/safe.yml", {"assets": [{"name": "gold.listed", "unfiltered": [safe]}]})
    assert [shop.value(f"select count(*) from {asset}", "noa") for asset in ("listed", "below")] == [4, 4]
    shop.publish()
    file.unlink()
    with pytest.raises(Refusal):
        shop.sql("from listed", "noa")


def test_a_missing_column_denies_and_a_value_is_only_ever_text(guarded):
    guarded.edit("governance/access.yml", "region: EU", "region: \"x') or true or ('\"")
    assert guarded.value("select count(*) from people", "ana") == 0
    guarded.edit("governance/access.yml", "column: region", "column: area")
    with pytest.raises(Refusal, match='needs its column "area"'):
        guarded.sql("from people", "eli")


def test_it_filters_by_the_real_value_of_a_masked_column(guarded):
    guarded.edit(
        "governance/sources.yml",
        "name: region, type: varchar",
        "name: region, type: varchar, sensitivity: [confidential]",
    )
    assert guarded.rows("select customer_id, region from people order by 1", "ana") == [[1, "***"], [3, "***"]]
