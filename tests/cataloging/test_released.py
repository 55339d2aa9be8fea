import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from catalog import example
from catalog.example import NOON, artifact, changed, column, columns, filters, inputs, release, released, tags

from onetruth.catalog.impact import impact
from onetruth.catalog.trace import trace
from onetruth.cataloging.cache import Cache
from onetruth.cataloging.versions import git_commit

PEOPLE = '"store"."crm"."people"'
STAGED = ["person_id", "email", "region", "born", "changed_at"]


def restaged(select, names=STAGED, **others):
    """stg_people built again from other SQL, in a later run."""
    later = {"run_id": "run-2", "built_at": NOON + timedelta(days=1)}
    return changed("silver.stg_people", sql=f"select {select} from {PEOPLE}", columns=columns(*names), **later) | others


def test_silver_is_made_from_the_bronze_column_that_each_batch_names():
    assert inputs(released(), "silver.crm__people.email") == {"bronze.crm__people.e_mail"}
    assert inputs(released(), "silver.web__sales.amount") == {"bronze.web__sales._payload"}
    assert column(released(), "silver.crm__people._batch_id").status == "constant"
    assert filters(released(), "silver.web__sales") == {"bronze.web__sales._payload"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bronze.crm__people.e_mail", {"pii_direct"}),
        ("bronze.crm__people.region", set()),
        ("bronze.crm__people.note", {"pii_direct", "pii_indirect"}),
        ("bronze.crm__people._batch_id", set()),
        ("bronze.web__sales._payload", {"internal"}),
        ("silver.web__sales.currency", set()),
    ],
)
def test_bronze_takes_its_tags_from_silver_and_gives_none_back(name, expected):
    assert tags(released(), name) == expected


def test_a_stale_payload_does_not_tag_every_silver_column():
    catalog = release(changes=changed("bronze.web__sales", stale=True), previous=released())
    assert (tags(catalog, "bronze.web__sales._payload"), tags(catalog, "silver.web__sales.id")) == ({"internal"}, set())


def test_a_tag_written_on_bronze_flows_forward():
    catalog = release("assets: [{name: bronze.crm__people, columns: [{name: region, sensitivity: [internal]}]}]")
    assert tags(catalog, "gold.revenue.region") == {"internal"}


def test_every_declaration_of_a_loaded_source_is_its_silver_table():
    manifest = artifact("parsed")
    again = "source.onetruth_sources.crm.people"
    manifest["sources"][again] = manifest["sources"]["source.store.crm.people"] | {"unique_id": again}
    manifest["nodes"]["model.store.stg_people"]["depends_on"]["nodes"] = [again]
    assert release(manifest=manifest).assets["silver.stg_people"].parents == ("silver.crm__people",)


def test_an_incremental_model_has_the_lineage_of_both_its_queries():
    assert inputs(released(), "gold.contacts.contact") == {"silver.stg_people.email", "silver.stg_people.region"}


def test_a_column_that_reads_another_of_its_own_table_has_that_ones_inputs():
    sql = """select p.person_id, t.contact as earlier, p.email as contact
    from store.main.stg_people as p join store.main.contacts as t using (person_id)"""
    names = columns("person_id", "earlier", "contact")
    catalog = release(changes=changed("gold.contacts", sql=sql, full_sql=None, columns=names))
    assert inputs(catalog, "gold.contacts.earlier") == {"silver.stg_people.email"}


def test_an_asset_that_is_not_built_again_keeps_its_lineage_when_an_input_is_renamed():
    renamed = ["person_id", "mail", *STAGED[2:]]
    changes = restaged("id as person_id, email as mail, region, born, changed_at", renamed)
    changes |= changed("gold.people_v1", stale=True)
    catalog = released()
    for _ in range(2):
        catalog = release(changes=changes, previous=catalog)
        assert inputs(catalog, "gold.people_v1.email") == {"silver.stg_people.email", "silver.crm__people.email"}
        assert tags(catalog, "gold.people_v1.email") == {"pii_direct"}
        assert "gold.people_v1.email" in impact(catalog, "silver.crm__people.email").columns
    assert "removed" in trace(catalog, "people_v1.email").steps[-1].cause


def test_rows_keep_the_tags_that_they_were_made_under():
    changes = restaged("id as person_id, 'none' as email, region, born, changed_at")
    changes |= changed("gold.by_hand", run_id="run-2") | changed("gold.people_v1", stale=True)
    changes |= changed("gold.contacts", run_id="run-2", sql=example.built()["gold.contacts"].full_sql)
    catalog = release(changes=changes, previous=released())
    for kept in ("gold.people_v1.email", "silver.people_history.email", "gold.sales.buyer"):
        assert tags(catalog, kept) == {"pii_direct"}
    for rebuilt in ("gold.by_hand.address", "gold.contacts.contact"):
        assert tags(catalog, rebuilt) == set()


def test_a_column_that_a_snapshots_query_has_dropped_keeps_its_edges():
    sql = "select person_id, region, changed_at, email from store.main.stg_people"
    changes = changed("silver.region_history", sql=sql, run_id="run-2")
    assert inputs(release(changes=changes, previous=released()), "silver.region_history.born") == {
        "silver.stg_people.born"
    }
    assert column(release(changes=changes), "silver.region_history.born").status == "unknown"


def test_a_table_that_outlives_its_model_keeps_its_lineage_owner_and_tags():
    manifest = artifact("parsed")
    del manifest["nodes"]["model.store.sales"]
    catalog = release(manifest=manifest, previous=released())
    assert (catalog.assets["gold.sales"].owner, catalog.assets["gold.sales"].stale) == ("Fran", True)
    assert inputs(catalog, "gold.sales.margin") == {"silver.int_margin.margin"}
    assert tags(catalog, "gold.sales.margin") == {"confidential"}


def test_a_source_that_is_no_longer_declared_keeps_its_tags():
    own = example.governance_text().replace("crm.people", "crm.others")
    catalog = release(own=own, previous=released())
    assert tags(catalog, "silver.crm__people.email") == tags(catalog, "bronze.crm__people.e_mail") == {"pii_direct"}
    assert "pii_direct" in tags(catalog, "gold.people_v1.email")


def test_a_model_that_is_not_built_is_known_but_untraced():
    catalog = release(changes={"gold.revenue": None})
    assert catalog.assets["gold.revenue"].run_id is None
    assert "not built" in column(catalog, "gold.revenue.buyers").cause


def test_sql_that_does_not_parse_takes_the_tags_of_every_table_it_names():
    catalog = release(changes=changed("gold.days", sql="select ((( from main.stg_people"))
    assert column(catalog, "gold.days.date_day").status == "unknown"
    assert tags(catalog, "gold.days.date_day") == {"pii_direct", "pii_indirect"}


def test_the_last_build_keeps_its_commit_until_something_is_built():
    earlier = released().last_build.model_copy(update={"git_commit": "abc"})
    previous = released().model_copy(update={"last_build": earlier})
    assert release(previous=previous).last_build == earlier
    later = changed("gold.days", run_id="run-2", built_at=NOON + timedelta(hours=1))
    assert release(changes=later, previous=previous).last_build.run_id == "run-2"


def test_the_git_commit(tmp_path):
    git = ["git", "-C", str(tmp_path), "-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    assert git_commit(tmp_path) is None
    subprocess.run([*git, "commit", "-q", "--allow-empty", "--no-gpg-sign", "-m", "first"], check=True)
    assert git_commit(tmp_path) == subprocess.check_output([*git, "log", "--format=%H"], text=True).strip()


def test_a_full_cache_hit_loads_no_parser(tmp_path):
    release(cache=tmp_path)
    script = f"""
import sys
from pathlib import Path
from catalog import example
example.target = lambda: Path({str(example.target())!r})
example.release(cache=Path({str(tmp_path)!r}))
print(sorted({{"sqlglot", "dbt"}} & set(sys.modules)))
"""
    tests = Path(example.__file__).parent.parent
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tests, text=True).strip() == "[]"


def test_a_damaged_cache_is_a_miss(tmp_path):
    release(cache=tmp_path)
    for number, entry in enumerate(sorted((tmp_path / "lineage").iterdir())):
        content = entry.read_bytes()
        entry.write_bytes(content.replace(b"email", b"region") if number % 2 else content[:-9])
    assert release(cache=tmp_path) == released()


def test_the_cache_keeps_what_is_in_use_and_a_few_more(tmp_path):
    cache = Cache(tmp_path)
    for key in "abcdef":
        cache.put(key, b"value")
    cache.trim({"a"}, spare=2)
    assert cache.get("a") == b"value" and len(list(tmp_path.iterdir())) == 3
