"""Attributes, licences, combinations and declassifications, and the reasons given for a tag."""

import pytest
from catalog.example import attach, attached, built, changed, column, governance_text, release, tags

from onetruth import ConfigError
from onetruth.catalog.describe import describe
from onetruth.catalog.describe_meaning import describe_any

BORN = """
entities:
  - {name: life, sensitivity: [internal], owner: hr, attributes: [{name: born}, {name: place, owner: geo}]}
assets:
  - name: silver.stg_people
    columns: [{name: born, attribute: life.born}, {name: region, attribute: life.place}]
"""
COUNT = "count(distinct buyer)"


def reasons(catalog, name):
    asset, _, last = name.rpartition(".")
    (found,) = (each for each in describe(catalog, asset).columns if each.name == last)
    return {reason.tag: (reason.cause, reason.path) for reason in found.reasons}


def rebuilt(name, old, new):
    assert old in built()[name].sql
    return changed(name, sql=built()[name].sql.replace(old, new), run_id="run-2")


def test_each_tag_has_its_cause_and_its_path():
    assert reasons(attached(), "gold.people_v1.email") == {
        "pii_direct": (
            "mapped to person.email",
            ("silver.crm__people.email", "silver.stg_people.email", "gold.people_v1.email"),
        )
    }
    cause, path = reasons(attached(), "gold.scores.score")["pii_indirect"]
    assert (cause, path[-2:]) == ("tagged directly", ("silver.stg_people", "gold.scores.score"))


def test_an_attribute_inherits_from_its_entity_and_lists_its_columns():
    catalog = attach(BORN)
    born, place = describe_any(catalog, "life").attributes
    assert (born.tags, born.owner, place.owner) == (("internal",), "hr", "geo")
    assert (born.mapped, born.fed_by[-1]) == (("silver.stg_people.born",), "silver.crm__people.born")
    assert "gold.people_v2.born" in born.carried_by
    assert describe_any(catalog, "LIFE.place") == place


def test_a_combination_raises_a_tag_only_where_its_parts_meet():
    rule = "combinations: [{name: findable, attributes: [life.born, life.place], tag: confidential}]"
    catalog = attach(BORN + rule)
    raised = [
        name for name in ("region", "born", "person_id") if "confidential" in tags(catalog, f"gold.people_v2.{name}")
    ]
    assert raised == ["region", "born"]
    assert "confidential" not in tags(catalog, "gold.revenue.region")
    assert "life.born and life.place meet here" in reasons(catalog, "gold.people_v2.born")["confidential"][0]


@pytest.mark.parametrize("covers", ["covers: [web.sales]", "covers: [silver.web__*]", "covers: [stg_sales.amount]"])
def test_a_licence_follows_lineage(covers):
    catalog = attach(f"licenses: [{{name: prices, {covers}}}]")
    assert (column(catalog, "gold.revenue.revenue").licenses, tags(catalog, "gold.revenue.region")) == (
        ("prices",),
        set(),
    )
    assert reasons(catalog, "silver.stg_sales.amount")["licensed"][0] == "under the licence prices"


def test_a_declassification_lapses_with_its_calculation_until_it_is_renewed():
    first = release()
    same = release(changes=rebuilt("gold.revenue", COUNT, "COUNT( DISTINCT buyer )"), previous=first)
    upstream = release(changes=rebuilt("silver.stg_people", "lower(email)", "upper(email)"), previous=first)
    assert tags(same, "gold.revenue.buyers") == tags(upstream, "gold.revenue.buyers") == set()

    finer = release(changes=rebuilt("gold.revenue", "group by region", "group by region, sale_id"), previous=first)
    assert tags(finer, "gold.revenue.buyers") == {"pii_direct"}

    changes = rebuilt("gold.revenue", COUNT, "max(buyer)")
    lapsed = release(changes=changes, previous=first)
    still = release(changes=changes, previous=lapsed)
    assert tags(lapsed, "gold.revenue.buyers") == tags(still, "gold.revenue.buyers") == {"pii_direct"}
    key = column(still, "gold.revenue.buyers").calculation_key
    assert any(f'fingerprint: "{key}"' in notice for notice in still.notices)

    pinned = governance_text().replace("by: sales-ops}", f'by: sales-ops, fingerprint: "{key}"}}')
    assert tags(release(changes=changes, previous=still, own=pinned), "gold.revenue.buyers") == set()
    assert tags(release(own=pinned), "gold.revenue.buyers") == {"pii_direct"}


def test_a_declassified_copy_lapses_when_what_it_copies_changes():
    lifted = "{name: email, declassify: {tags: [pii_direct], reason: Only the domain., by: me}}"
    more = f"assets: [{{name: gold.people_v1, columns: [{lifted}]}}]"
    first = release(more, rebuilt("silver.stg_people", "lower(email)", "split_part(email, '@', 2)"))
    assert (tags(first, "gold.people_v1.email"), tags(release(more, previous=first), "gold.people_v1.email")) == (
        set(),
        {"pii_direct"},
    )


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("roles: [{name: r, read: [gold.revenu]}]", 'Did you mean "gold.revenue"'),
        ("roles: [{name: r, read: ['product:x']}]", 'No product is named "x"'),
        ("roles: [{name: r, read: ['team:x']}]", "is no grant"),
        ("licenses: [{name: l}]", "covers nothing"),
        ("licenses: [{name: l, covers: [gold.revenue.x]}]", 'has no column "x"'),
        ("masks: [{name: m, tag: public}]", "masks nothing"),
        ("combinations: [{name: c, tag: public, attributes: [person.email, person.x]}]", "No attribute"),
        ("assets: [{name: gold.days, unfiltered: [{policy: x, reason: r, by: b}]}]", "no row policy"),
        ("assets: [{name: gold.days, columns: [{name: date_day, declassify: {tags: [], by: b}}]}]", "reason"),
    ],
)
def test_a_wrong_protection_is_located(more, cause):
    with pytest.raises(ConfigError, match=f"with_more.yml:1: .*{cause}"):
        attach(more)
