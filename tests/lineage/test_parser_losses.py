"""The parser drops some columns without an error. These look for more, so that an upgrade of it is checked."""

import duckdb
import pytest
from sqlglot.dialects.dialect import Dialect

from onetruth.lineage.model import Relation
from onetruth.lineage.query import trace_query

DUCKDB = Dialect.get_or_raise("duckdb")


def loses(expression, columns):
    table = Relation(id="t", parts=("t",), columns=tuple((name, "") for name in columns))
    [column] = trace_query(f"select {expression} as r from t", "duckdb", [table], ["r"]).columns
    return column.status != "unknown" and {edge.origin.column for edge in column.edges} != set(columns)


@pytest.mark.parametrize(
    "form", ["{}", "t.{}", "{}[1]", "t.{}[1]", "{}['k']", "{} - 1", "f({})", "cast({} as int[])[1]"]
)
def test_no_column_is_taken_for_a_keyword(form):
    reserved = duckdb.sql("select keyword_name from duckdb_keywords() where keyword_category = 'reserved'").fetchall()
    known = {*DUCKDB.tokenizer_class.KEYWORDS, *DUCKDB.parser_class.FUNCTION_PARSERS}
    names = {word.lower() for word in known if word.isidentifier()} - {word for (word,) in reserved}
    assert len(names) > 200
    assert [name for name in sorted(names) if loses(form.format(name), [name])] == []


@pytest.mark.parametrize("suffix", ["", "[1]"])
def test_no_function_of_duckdb_loses_an_argument(suffix):
    signatures = duckdb.sql(
        """select distinct function_name, len(parameters) from duckdb_functions()
        where function_type in ('scalar', 'aggregate', 'macro') and regexp_full_match(function_name, '[a-z]\\w*')"""
    ).fetchall()
    calls = [(name, [f"c{number}" for number in range(count)]) for name, count in signatures if count]
    assert len(calls) > 500
    assert [name for name, columns in calls if loses(f"{name}({', '.join(columns)}){suffix}", columns)] == []
