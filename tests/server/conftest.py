import pytest
from serving import serving

DECISIONS = """
roles:
  - {name: analyst, read: [gold.*], workloads: [dashboards, heavy, metered]}
  - {name: officer, read: [gold.*], unmask: [pii_direct, pii_indirect]}
  - {name: engineer, read: ["*", governance.*], write: [governance.lineage_events]}
users:
  - {name: ana, roles: [analyst], attributes: {region: EU}}
  - {name: uma, roles: [analyst], attributes: {region: US}}
  - {name: pat, roles: [officer]}
  - {name: eli, roles: [engineer], attributes: {region: [EU, US]}}
row_policies:
  - {name: own_region, assets: [gold.people, gold.sales], column: region, attribute: region, exempt: [officer]}
workloads:
  - {name: dashboards}
  - {name: heavy}
  - {name: metered, budget: {monthly: 1000}}
assets:
  - {name: gold.regions, tier: 1, owner: finance}
rules:
  - {name: tier1-contract, enabled: false}
  - {name: tier1-key-tests, enabled: false}
  - {name: tier1-upstream, enabled: false}
"""
SEMANTICS = """
semantic_models:
  - name: sales
    model: ref('sales')
    defaults: {agg_time_dimension: ordered_on}
    entities: [{name: sale, type: primary, expr: order_id}]
    dimensions:
      - {name: ordered_on, type: time, type_params: {time_granularity: day}}
      - {name: region, type: categorical}
    measures: [{name: amount, agg: sum}]
metrics: [{name: revenue, label: Revenue, type: simple, type_params: {measure: amount}}]
models:
  - {name: days, time_spine: {standard_granularity_column: day}, columns: [{name: day, granularity: day}]}
"""


@pytest.fixture(scope="package")
def server(built_shop, tmp_path_factory):
    """One for all these tests, each of which puts back what it changes."""
    shop = built_shop.copy(tmp_path_factory.mktemp("served") / "shop")
    shop.write("governance/access.yml", DECISIONS)
    shop.edit("governance/meaning.yml", "owner: finance}", "owner: finance, tier: 1}")
    shop.write("models/semantics.yml", SEMANTICS)
    grade = "'a) secret'::enum('a) secret', 'it''s secret') as grade"
    shop.model("days", f"select date '2026-01-01' + range::integer as day, {grade} from range(40)")
    shop.publish()
    with serving(shop, cold=True) as running:  # its workers are real processes, which tests find and kill
        yield running
