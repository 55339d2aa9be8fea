"""No change to an input column changes an output that lineage did not predict."""

import os

import pytest
from lineage.experiment import Laboratory, surprises
from lineage.random_queries import RELATIONS, random_query

from onetruth.lineage.query import trace_query

SEEDS = range(int(os.environ.get("LINEAGE_QUERIES", "200")))


@pytest.fixture(scope="module")
def trials():
    laboratory = Laboratory(RELATIONS)
    queries = [random_query(seed).sql for seed in SEEDS]
    return [(sql, trace_query(sql, "duckdb", RELATIONS), laboratory.observe(sql)) for sql in queries]


def test_every_column_is_named_and_none_is_unknown(trials):
    for sql, lineage, observation in trials:
        assert [column.name for column in lineage.columns] == observation.columns, sql
        assert not lineage.cause and not any(column.cause for column in lineage.columns), sql


def test_nothing_changes_that_lineage_did_not_predict(trials):
    for sql, lineage, observation in trials:
        assert surprises(lineage, observation) == [], sql


def test_the_experiment_notices_a_removed_edge(trials):
    """Not every one: the data may never reach a branch of CASE, and an index into a list reads all of its items."""
    noticed = []
    for _, lineage, observation in trials:
        choosers = {edge.origin for edge in lineage.indirect}
        for column in lineage.columns:
            for edge in (edge for edge in column.edges if edge.origin not in choosers):
                lesser = column.model_copy(update={"edges": tuple(set(column.edges) - {edge})})
                columns = tuple(lesser if other is column else other for other in lineage.columns)
                noticed.append(surprises(lineage.model_copy(update={"columns": columns}), observation) == [edge.origin])

    assert len(noticed) > 2 * len(trials)
    assert sum(noticed) > 0.85 * len(noticed)


def test_the_experiment_notices_a_removed_indirect_edge(trials):
    noticed = [
        bool(surprises(lineage.model_copy(update={"indirect": ()}), observation))
        for _, lineage, observation in trials
        if lineage.indirect
    ]

    assert sum(noticed) > 0.7 * len(noticed) > 0
