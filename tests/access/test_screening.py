"""A user can run all of an analyst's ordinary SQL, and nothing that reaches past the guarded tables."""

import re

import duckdb
import pytest

from onetruth import Refusal, UsageError
from onetruth.engines.duckdb.screening import allowed_functions

ORDINARY = [
    "from sales select region, sum(amount) group by all order by all",
    "select gold.sales.amount from gold.sales order by 1 desc nulls last limit 50% offset 1",
    "with recursive r(i) as (select 1 union all select i + 1 from r where i < 3) from r, regions order by 1, 2",
    "with sales as materialized (from gold.sales) select count(*) filter (amount > 3) from sales",
    "pivot sales on region using sum(amount) group by customer_id order by 1",
    "with s as (pivot sales on region, year(ordered_on) in (2026) using count(*) group by customer_id) "
    "from s order by 1",
    "pivot (select region, amount from sales) on case when amount > 4 then 'big' else 'small' end order by 1",
    "pivot sales on amount > 4, region in ( select 'EU') using count(*) group by customer_id order by 1",
    "select * from (select region, amount from sales) pivot (sum(amount) for region in ('EU', 'US'))",
    "unpivot (select order_id, amount, amount * 2 as twice from sales) on amount, twice order by all",
    "select order_id, rank() over w as r, lag(amount) over w from sales window w as (order by amount) qualify r < 3",
    "select region, grouping(region), count(*) from sales group by rollup (region) order by all",
    "select distinct on (region) region, amount from sales order by region, amount",
    "select * exclude (buyer) replace (amount * 2 as amount) from sales order by 1",
    "select min(columns('.*_id')), max(#1) from sales",
    "select list_transform(list_sort(list(order_id)), lambda x: x + 1)[1:2], [x * 2 for x in [1, 2] if x > 1] "
    "from sales",
    "select {'a': 1}.a, map {'k': 1}['k'], '{\"a\": [1]}'::json ->> '$.a[0]', unnest([1, 2]), array[1], (1, 2)",
    "select ordered_on + interval 1 month, extract(dow from ordered_on), date_trunc('week', ordered_on), "
    "ordered_on::timestamptz at time zone 'Asia/Tokyo', date(ordered_on), current_date > ordered_on "
    "from sales order by 1",
    "select region.lower(), trim(both 'E' from region), position('U' in region), substring(region from 1 for 1), "
    "region ilike 'e%' escape '!', region similar to 'E.', region collate nocase from sales order by all",
    "select coalesce(nullif(region, 'EU'), 'x'), ifnull(1, 2), if(true, 1, 2), try(1 // 0), try_cast(region as int), "
    "amount between 1 and 2, region is not distinct from 'EU', not true from sales order by all",
    "select percentile_cont(0.5) within group (order by amount), median(amount), string_agg(region order by region) "
    "from sales",
    "select count(*) from sales s where exists (from people p where p.customer_id = s.customer_id) "
    "and amount >= any (select amount from sales) and region in (select region from regions)",
    "select count(*) from sales a asof join sales b on a.order_id > b.order_id anti join regions on false",
    "select count(*) from sales natural join regions, lateral (select amount * 2) l(x), range(2), (values (1)) v",
    "select key from json_each('{\"a\": 1}') union by name select 'b' as key except select 'c' order by 1",
    "select count(*) from sales using sample 3 rows",
    "select column_name, count from (summarize regions)",
    "describe gold.regions",
    "-- a comment\nselect 1;",
]
FORBIDDEN = [
    "from silver.stg_customers",
    "from stg_customers",
    "from memory.gold.people",
    "from onetruth.main.stg_customers",
    "from governance.access_log",
    "from read_parquet('FILE')",
    "from 'FILE'",
    'from "FILE"',
    "from gold.regions, lateral parquet_metadata('FILE')",
    "select (select count(*) from glob('*'))",
    "from query('select 1')",
    "from query_table('gold.people')",
    "from histogram(people, email)",
    'with "FILE" as (from "FILE") from "FILE"',
    'with a as (from "FILE"), "FILE" as (select 1) from a',
    "with duckdb_views as (from duckdb_views) from duckdb_views",
    "summarize 'FILE'",
    "describe select * from read_parquet('FILE')",
    "pivot 'FILE' on region",
    "pivot (from memory.gold.people) on email",
    "pivot sales on region in (select email from memory.gold.people)",
    "pivot sales on region in (from read_text('FILE') select content)",
    "from information_schema.tables",
    "from sqlite_master",
    "show all tables",
    "pragma show_tables",
    "select current_setting('allowed_paths')",
    "select 'allowed_paths'.current_setting()",
    "select pg_get_viewdef(1)",
    "select json_serialize_plan('from gold.people')",
    "select stats(amount) from sales",
    "select 1 order by getvariable('x')",
    "select * replace (current_query() as region) from regions",
    "select $1",
    "explain analyze from people",
    "with gone as (delete from gold.people returning *) from gone",
    "copy (select 1) to 'FILE'",
    "set enable_external_access = true",
    "select 1; select 2",
]


@pytest.mark.parametrize("query", ORDINARY)
def test_an_ordinary_query_gives_what_the_operator_gets(shared, query):
    rows = shared.rows(query, "pat")
    assert rows and rows == shared.rows(query)


@pytest.mark.parametrize("query", FORBIDDEN)
def test_a_query_that_reaches_further_is_refused(shared, query):
    (file,) = shared.root.glob(".onetruth/lake/gold/people/data/*.parquet")
    with pytest.raises(Refusal):
        shared.sql(query.replace("FILE", str(file)), "ana")


def test_no_error_quotes_a_hidden_row_or_a_masked_value(shared):
    probe = "select count(*) from people where cast(case when {} then email || region else '1' end as integer) = 1"
    assert shared.value(probe.format("region = 'US'"), "ana") == 2
    with pytest.raises(UsageError, match=r"'\*\*\*EU'"):
        shared.sql(probe.format("true"), "ana")
    with pytest.raises(UsageError, match="only the operator is shown the details"):
        shared.sql("select region::integer from stg_customers", "eli")


def test_no_allowed_function_is_a_macro_over_anything_else():
    macros = duckdb.sql("select function_name, macro_definition from duckdb_functions() where function_type = 'macro'")
    functions = {name for (name,) in duckdb.sql("select lower(function_name) from duckdb_functions()").fetchall()}
    bodies = {name: body for name, body in macros.fetchall() if name in allowed_functions()}
    assert "nullif" in bodies
    for name, body in bodies.items():
        called = set(re.findall(r"(\w+)\"?\(", body.lower())) & functions
        assert {each for each in called - allowed_functions() if not each.startswith("__")} == set(), name
