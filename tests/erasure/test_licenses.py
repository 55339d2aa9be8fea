import pytest
from erasure.traces import holders

from onetruth.errors import Refusal


def license(project, expires, *covers):
    project.write("governance/terms.yml", {"licenses": [{"name": "vendor", "covers": covers, "expires": expires}]})


def test_ended_content_is_purged_and_kept_out_until_it_is_renewed(project):
    project.source("vendor.ratings", {"id": "integer", "rating": "varchar"})
    project.source("own.sites", {"id": "integer", "town": "varchar", "grade": "varchar"}, key=["id"])
    project.write("landing/ratings/1.csv", "id,rating\n1,secret-aaa\n")
    project.write(
        "landing/sites/1.jsonl", '{"id": 1, "town": "Oslo", "grade": "secret-b"}\n{"id": 2, "town": "Rome"}\n'
    )
    sites = "{{ source('own', 'sites') }} left join {{ source('vendor', 'ratings') }} using (id)"
    query = f"select id, town, upper(rating) as rating, grade from {sites}"
    project.model("sites", query, materialized="incremental", unique_key="id")
    project.model("counts", "select count(*) as sites, count(rating) as rated from {{ ref('sites') }}")
    covers = ("vendor.ratings", "silver.own__sites.grade")
    license(project, "2999-01-01", *covers)
    project.publish()
    with pytest.raises(Refusal, match="runs until 2999-01-01"):
        project.erase(license="vendor", yes=True)

    license(project, "2001-01-01", *covers)
    done = project.erase(license="Vendor", yes=True)
    assert (done.verified, done.license, done.retired, done.originals) == (True, "vendor", (1,), 2)
    assert holders(project, "secret-") == []

    project.write("landing/ratings/2.csv", "id,rating\n2,secret-ccc\n")
    project.write("landing/sites/2.csv", 'id,town,grade\n3,"Bern",secret-d\n')
    project.publish()
    assert holders(project, "secret-") == []

    license(project, "2999-01-01", *covers)
    assert project.column("select town from gold.sites order by id") == ["Oslo", "Rome", "Bern"]
    assert project.rows("select * from gold.counts") == [[3, 0]]
    project.publish()
    assert project.rows("select rating, grade from gold.sites order by id") == [
        ["SECRET-AAA", "secret-b"],
        ["SECRET-CCC", None],
        [None, "secret-d"],
    ]


def test_a_build_that_makes_purged_content_again_is_blocked(project):
    project.write("seeds/prices.csv", "item,price\nore,secret-9\n")
    project.model("stg_made", "select 'secret-' || 7 as made, 1 as own")
    license(project, "2999-01-01", "bronze.prices.price", "silver.stg_made.made")
    project.publish()
    license(project, "2001-01-01", "bronze.prices.price", "silver.stg_made.made")
    assert project.erase(license="vendor", yes=True).verified
    assert holders(project, "secret-9") == []
    words = project.blocked(full_refresh=True)
    assert 'seeds/prices.csv brings back what was purged under the licence "vendor"' in words
    assert "models/stg_made.sql brings back" in words

    license(project, "2999-01-01", "bronze.prices.price", "silver.stg_made.made")
    assert project.rows("select * from bronze.prices, silver.stg_made") == [["ore", None, None, 1]]
