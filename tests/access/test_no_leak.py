"""Two lakes that differ only in what is hidden from a user give that user the same answers and the same errors."""

import random

import pytest
from access.guarded import ACCESS
from projects import Shop

from onetruth import OnetruthError

TABLES = {
    "gold.people": ["customer_id", "name", "email", "region", "born"],
    "gold.sales": ["order_id", "customer_id", "buyer", "region", "amount", "ordered_on"],
    "gold.regions": ["region", "revenue"],
    "gold.packed": ["region", "whole", "emails", "kind"],
    "silver.stg_customers": ["customer_id", "name", "email", "region", "born"],
    "silver.people_history": ["customer_id", "name", "email", "region", "born"],
}
PACKED = """
select c.region, c as whole, [c.email] as emails, c.name::enum({}) as kind from {{{{ ref('stg_customers') }}}} as c
"""
EXPRESSIONS = [
    "{a}",
    "cast({a} as varchar)",
    "cast({a}::varchar as integer)",
    "cast({a}::varchar || {b}::varchar as date)",
    "length({a}::varchar)",
    "hash({a})",
    "to_json(t)",
    "typeof({a})",
    "enum_range({a})",
    "{a} is null",
    "error({a}::varchar)",
    "case when region = 'US' then error(t::varchar) else 1 end",
    "case when {a}::varchar > 'm' then {b}::varchar::integer end",
    "ln(case when region = 'EU' then 1 else -1 end)",
    "9223372036854775807 + case when region = 'EU' then 0 else 1 end",
    "strptime(region, case when region = 'EU' then 'EU' else '%Y' end)",
    "(select u.{a} from {table} u where u.region <> t.region)",
]
SHAPES = [
    "select {x}, {y} from {table} t",
    "select count(*) from {table} t where ({x})::varchar > 'a' or ({y}) is null",
    "select count(*) from {table} t where ({x}) is not null and region = 'US'",
    "select {x} as k, count(*) from {table} t group by 1 having count({y}) >= 0",
    "select min({x}), max({y}), approx_count_distinct({a}) from {table} t",
    "select rank() over (order by {x}), count({y}) over () from {table} t",
    "select count(*) from {table} t join (select {b} as k from {table}) u on ({x})::varchar = u.k::varchar",
    "select {x} from {table} t order by {y}, 1 limit 1",
    "select count(*) from range(1, 9) r where exists (from {table} t where ({x})::varchar > r.range::varchar)",
    "pivot (select {a}::varchar as k, region from {table}) on k, region using count(*)",
    "select column_name, column_type, min, max, count, null_percentage from (summarize select {a} from {table})",
    "describe select {x} from {table} t",
]


def lake(root, seed):
    """Ana may see customers 1 to 3, who are in the EU, but not who they are."""
    chance = random.Random(seed)
    shop = Shop.start(root)
    shop.write("governance/access.yml", ACCESS.replace("[gold.*]", "[gold.*, silver.*]"))
    shop.edit("governance/access.yml", "[gold.people,", "[silver.stg_customers,")
    hidden = range(4, 5 + seed * 3)
    names = {n: "".join(chance.choices("abcxyz0189", k=chance.randint(1, 12))) + str(n) for n in (1, 2, 3, *hidden)}
    people = (
        f"{n},{name},{name}@{seed}.example,{'US' if n in hidden else 'EU'},{chance.choice(['', f'19{seed}0-01-02'])}\n"
        for n, name in names.items()
    )
    shop.write("landing/customers/customers.csv", "customer_id,name,email,region,born\n" + "".join(people))
    shop.deliver(
        "first", [1, 2, 4, 5], "".join(f"{n * 100},{n},{chance.randint(1, 9999)},2020-01-01\n" for n in hidden)
    )
    shop.model("marts/packed", PACKED.format(", ".join(f"'{name}'" for name in names.values())))
    shop.edit(
        "governance/meaning.yml",
        "assets:",
        "assets:\n  - {name: gold.packed, columns: [{name: kind, sensitivity: [pii_direct]}]}",
    )
    shop.publish()
    return shop


def queries(count):
    chance = random.Random(0)
    for _ in range(count):
        table, columns = chance.choice(list(TABLES.items()))
        names = {"table": table, "a": chance.choice(columns), "b": chance.choice(columns)}
        x, y = (chance.choice(EXPRESSIONS[: chance.choice([6, None])]).format(**names) for _ in "xy")
        query = chance.choice(SHAPES).format(x=x, y=y, **names)
        # A snapshot's own columns hold the time of the run.
        if "history" not in table or not ("(t)" in query or "t::" in query):
            yield query


def outcome(shop, query, user):
    try:
        result = shop.sql(query, user)
    except OnetruthError as error:
        return "error", str(error)
    return "answer", result.columns, result.types, sorted(map(repr, result.rows))


@pytest.fixture(scope="module")
def lakes(tmp_path_factory):
    return [lake(tmp_path_factory.mktemp("lake") / "shop", seed) for seed in (1, 2)]


def test_no_query_tells_the_two_apart(lakes):
    kinds = []
    for query in queries(400):
        one, other = (outcome(shop, query, "ana") for shop in lakes)
        assert one == other, query
        kinds.append(one[0])
    assert min(kinds.count("answer"), kinds.count("error")) > 60


def test_the_same_queries_do_tell_them_apart_for_someone_who_sees_it_all(lakes):
    assert sum(outcome(lakes[0], query, "pat") != outcome(lakes[1], query, "pat") for query in queries(40)) > 15
