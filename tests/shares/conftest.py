import pytest
from serving import serving

DECISIONS = """
roles:
  - {name: partner, read: [gold.*]}
  - {name: auditor, read: [gold.*], unmask: [pii_direct, pii_indirect, licensed]}
users:
  - {name: acme, roles: [partner], attributes: {region: EU}}
  - {name: audit-firm, roles: [auditor]}
row_policies:
  - {name: own_region, assets: [gold.people, gold.sales], column: region, attribute: region, exempt: [auditor]}
products:
  - {name: trade, assets: [gold.people, gold.sales, silver.stg_orders]}
  - {name: reference, assets: [gold.kinds, gold.notes, gold.prices, gold.ranks]}
licenses:
  - {name: feed, covers: [gold.prices.price]}
shares:
  - {name: partner, recipient: acme, owner: sales-ops, products: [trade, reference]}
  - {name: audit, recipient: audit-firm, products: [trade, reference]}
"""
KINDS = """
select 9007199254740993 as big, 12::tinyint as tiny, (10::hugeint ** 1)::hugeint * 12345678901234567891 as huge,
    1234567890123456.78::decimal(18, 2) as long_money, -2.50::decimal(9, 2) as money, 0.25::double as ratio,
    true as flag, date '2026-03-01' as day, date '1850-01-01' as old_day, timestamp '2026-03-01 09:30:00' as moment,
    timestamptz '2026-03-01 09:30:00+02' as instant, [1, 2] as list, {'a': 'x'} as record, '007' as code
"""
NOTES = """
select * from (values (1, '=1+1'), (2, '+1'), (3, '-1'), (4, '@SUM(A1)'), (5, ' =1'), (6, '{=1+1}'),
    (7, '<r><t>a</t></r>'), (8, 'http://example.com'), (9, 'Zoë, "Z"' || chr(10) || 'next'), (10, null)) t(id, "=note")
"""
PRICES = (
    "select 'tin' as item, 424242 as price, time '09:30' as opens, uuid '00000000-0000-0000-0000-000000000001' as id"
)


@pytest.fixture(scope="package")
def sharing(built_shop, tmp_path_factory):
    """Each test puts back what it changes."""
    shop = built_shop.copy(tmp_path_factory.mktemp("sharing") / "shop")
    shop.write("governance/shares.yml", DECISIONS)
    for name, sql in {"kinds": KINDS, "notes": NOTES, "prices": PRICES}.items():
        shop.model(name, sql)
    shop.model("ranks", "select price * 2 as doubled from {{ ref('prices') }}")
    shop.publish()
    return shop


@pytest.fixture(scope="package")
def server(sharing):
    with serving(sharing) as running:
        yield running
