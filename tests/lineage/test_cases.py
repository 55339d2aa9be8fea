import pytest
from lineage.case_files import notation, read_cases, read_relations
from lineage.experiment import Laboratory, surprises

from onetruth.lineage.query import trace_query

CASES = read_cases()
RELATIONS = {dialect: read_relations(dialect) for dialect in {case.dialect for case in CASES}}
# The columns of a pivot on values from the data change with that data, so they cannot be compared.
RUNNABLE = [case for case in CASES if case.dialect == "duckdb" and "values from the data" not in case.title]


def title(case):
    return f"{case.dialect}: {case.title}"


@pytest.fixture(scope="module")
def laboratory():
    return Laboratory(RELATIONS["duckdb"])


@pytest.mark.parametrize("case", CASES, ids=title)
def test_case(case):
    assert notation(trace_query(case.sql, case.dialect, RELATIONS[case.dialect], case.outputs)) == case.expected


@pytest.mark.parametrize("case", RUNNABLE, ids=title)
def test_duckdb_agrees_on_the_columns_and_on_what_changes_them(case, laboratory):
    observation = laboratory.observe(case.sql)
    lineage = trace_query(case.sql, "duckdb", RELATIONS["duckdb"], case.outputs)

    assert [column.name.lower() for column in lineage.columns] == [name.lower() for name in observation.columns]
    assert surprises(lineage, observation) == []
