"""What is read from how a query is written, on the forms that could give a false finding."""

import pytest

from onetruth.rules.code.shapes import read_shape


def words(sql, part, adapter="duckdb"):
    return [spot.word for spot in getattr(read_shape(sql, adapter), part)]


@pytest.mark.parametrize(
    ("sql", "tables"),
    [
        ("select count(*) from t where exists (select * from u)", []),
        ("select * from (select a from t)", []),
        ("select * from (values (1)) v(a)", []),
        ("select * from range(3)", []),
        ("with t as (select * from t) select * from t", ["t"]),
        ("with c as (select a from t) select c.*, u.b from c, u", []),
        ("with c as (select a from t) select * from c semi join u using (a)", []),
        ("select a from t except select * from u", []),
        ("select a from t union all select * from u", ["u"]),
        ("select u.* exclude (b) from t join db.s.u as u using (a)", ["u"]),
        ("with __dbt__cte__e as (select * from t) select a from __dbt__cte__e", []),
        ("with __dbt__cte__e as (select a from t) select * from __dbt__cte__e", ["e"]),
        ("with recursive r as (select 1 as n union all select * from r) select * from r", []),
    ],
)
def test_a_star_counts_where_a_tables_columns_reach_the_output(sql, tables):
    assert words(sql, "stars") == tables


@pytest.mark.parametrize(
    ("sql", "names"),
    [
        ("select id, t.a from t join u using (id)", []),
        ("select a from t, unnest(t.items) as i(x)", []),
        ("select t.a + 1 as b, b * 2 as c from t join u on t.id = u.id order by c", []),
        ("select t.a from t join u on t.id = u.id group by a order by a", []),
        ("select datediff(day, t.a, u.a), current_date from t join u on t.id = u.id", []),
        ("select list_transform(t.items, x -> x + 1) from t join u on t.id = u.id", []),
        ("select t.* exclude (a) from t join u on t.id = u.id", []),
        ("select struct_pack(k := t.a) from t join u on t.id = u.id", []),
        ("select t.a from t join u on t.id = u.id where t.a in (select b from v)", []),
        ("select a from t natural join u", []),
        ("select a as a, day from t join u on t.id = u_id", ["a", "day", "u_id"]),
        ("select sum(a) as a from t join u on t.id = u.id", ["a"]),
    ],
)
def test_only_a_column_that_could_name_its_table_must(sql, names):
    assert words(sql, "unqualified") == names


@pytest.mark.parametrize(
    ("sql", "pairs"),
    [
        ("select 1 from t join u on t.a = u.b and t.c > u.c", ["t.a=u.b"]),
        ("select 1 from t join u on t.a = u.b or t.c = u.c", []),
        ("select 1 from t join u on lower(t.a) = u.b", []),
        ("select 1 from t join u using (a)", ["t.a=u.a"]),
        ("with c as (select x as a from t) select 1 from c join u on c.a = u.b", ["t.x=u.b"]),
        ("with c as (select md5(a) as a from t) select 1 from c join u on c.a = u.b", []),
        ("with c(a) as (select x from t) select 1 from c join u on c.a = u.b", []),
        ("with c as (select * replace (1 as a) from t) select 1 from c join u on c.a = u.b", []),
    ],
)
def test_a_join_equates_only_plain_copies(sql, pairs):
    (join,) = read_shape(sql, "duckdb").joins
    assert ["=".join(f"{table[-1]}.{name}" for table, name in pair) for pair in join.equates] == pairs


def test_rows_are_chosen_alike_whatever_the_layout_the_schema_and_the_columns():
    rows = read_shape("select a from prod.t where b = 'x'", "duckdb").rows
    assert read_shape("SELECT a, c -- more\nFROM dev.t\nWHERE B='x'", "duckdb").rows == rows
    for other in ("select a from prod.t where b = 'X'", "select distinct a from prod.t where b = 'x'"):
        assert read_shape(other, "duckdb").rows != rows


@pytest.mark.parametrize(
    "sql",
    [
        "select {} as k, count(*) from t group by 1",
        "select {} as k, count(*) from t group by all",
        "select distinct {} as k from t",
        "select {} from t union select c from u",
        "select c from t where c in (select {} from u)",
        "with w as (select c, {} as x from t), v as (select c, x + 1 as y from w) select c from v where y > 0",
    ],
)
def test_rows_differ_when_what_chooses_them_is_written_in_a_select_list(sql):
    assert read_shape(sql.format("a"), "duckdb").rows != read_shape(sql.format("b"), "duckdb").rows


def test_sql_that_does_not_parse_has_no_shape():
    assert read_shape("select from where (", "duckdb") is None
