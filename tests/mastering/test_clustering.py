from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mastered import Bench

from onetruth.mastering.matching.arrays import packed
from onetruth.mastering.matching.clustering import Clusters
from onetruth.mastering.matching.records import standardised

COMPANY = {"name": "organization", "registration": "identifier"}
NAME = "Kelvarra Mining"


def clustered(count, scores):
    table = pa.table({"source": ["silver.a"] * count, "name": ["x"] * count})
    clusters = Clusters(standardised(Bench({"name": "text"}).master, table), (), ())
    pairs = sorted(scores, key=scores.get, reverse=True)
    clusters.grow(packed(*np.array(pairs).T), np.array([scores[pair] for pair in pairs]), 0.5)
    return np.unique(clusters.labels(), return_inverse=True)[1].tolist()


def test_one_link_does_not_chain_two_entities():
    apart = {(0, 1): 0.99, (2, 3): 0.99, (0, 2): 0.02, (0, 3): 0.02, (1, 3): 0.02}
    assert clustered(4, apart | {(1, 2): 0.9}) == [0, 0, 1, 1]
    assert clustered(4, apart | {(1, 2): 0.9, (0, 2): 0.8, (1, 3): 0.8}) == [0, 0, 0, 0]


@pytest.mark.parametrize("late", [False, True])
def test_a_record_that_is_like_two_people_joins_only_one(late):
    bench = Bench({"name": "person_name", "born": "date", "phone": "phone"})
    records = {
        "a1": ["Ada Quill", "1950-03-04"],
        "a2": ["Ada Quill", "1981-11-23"],
        **{f"c{n}": [name, f"196{n}-05-1{n}"] for n, name in enumerate(["Bo Marsh", "Cy Lund", "Di Oake"])},
    }
    if late:
        bench.run(**records)
    bench.run(**records, b1=["Ada Quill"])
    assert bench.ids["a1"] != bench.ids["a2"]


def test_conflicting_registrations_hold_across_the_cluster():
    fields, street = {**COMPANY, "street": "address"}, "Hauptstr. 4"
    records = {"a1": [NAME, "DE111222", street], "b1": [NAME, None, street], "c1": [NAME, "DE111223", street]}
    bench = Bench(fields).run(**records)
    assert bench.merged in (["a1 b1"], ["b1 c1"])
    assert not bench.questions()
    assert Bench(fields, conflicts=[]).run(**records).merged == ["a1 b1 c1"]


def test_any_field_can_be_held_to_one_value():
    fields, records = {**COMPANY, "country": "place"}, {"a1": [NAME, "4471", "DE"], "b1": [NAME, "4471", "FR"]}
    assert Bench(fields).run(**records).merged == ["a1 b1"]
    assert Bench(fields, conflicts=["country"]).run(**records).merged == []


def test_a_unique_source_gives_one_record_to_a_cluster():
    records = {"a1": [NAME, "4471"], "a2": [NAME, "4471"], "b1": [NAME, "4471"], "b2": [NAME, "4471"]}
    bench = Bench(COMPANY, unique="a").run(**records)
    assert bench.ids["a1"] != bench.ids["a2"]
    assert bench.ids["b1"] in (bench.ids["a1"], bench.ids["a2"])


def test_a_no_holds_against_an_identifier_and_a_later_bridge():
    records = {"a1": [NAME, "4471"], "b1": [NAME, "4471"], "a2": ["Halvern Foods"]}
    bench = Bench(COMPANY).run(**records)
    bench.decide("reject", "a1", "b1")
    bench.run(**records, c1=[NAME, "4471"])
    assert bench.merged in (["a1 c1"], ["b1 c1"])
    assert not bench.questions()


def test_only_a_forced_yes_overrules_a_conflict():
    records = {"a1": [NAME, "DE111222"], "a2": ["Halvern Foods", "DE777888"]}
    bench = Bench(COMPANY, unique="a").run(**records)
    bench.decide("merge", "a1", "a2")
    assert bench.run(**records).merged == []
    bench.decide("merge", "a1", "a2", forced=True)
    assert bench.run(**records).merged == ["a1 a2"]
    assert bench.rows["a2"]["matched_by"] == "steward"


def test_a_split_cuts_through_an_earlier_merge():
    records = {"a1": [NAME], "b1": ["Halvern Foods"], "c1": ["Dunmarrow Shipping"]}
    bench = Bench(COMPANY).run(**records)
    bench.decide("merge", "a1", "b1 c1")
    bench.decide("split", "a1", "b1 c1")
    assert bench.run(**records).merged == ["b1 c1"]


def test_a_decision_waits_for_a_record_that_left_and_came_back():
    records = {"a1": [NAME], "b1": [NAME]}
    bench = Bench(COMPANY).run(**records)
    bench.decide("reject", "a1", "b1")
    assert bench.run(a1=[NAME]).run(**records).merged == []


RECORDS = st.dictionaries(
    st.sampled_from([f"{source}{n}" for source in "abc" for n in range(4)]),
    st.tuples(st.sampled_from([NAME, "Kelvara Mining", "Halvern Foods", None]), st.sampled_from([None, "4471", "58"])),
    min_size=2,
)


@given(RECORDS, RECORDS, st.randoms(use_true_random=False))
def test_no_run_breaks_a_constraint(first, second, random):
    bench, noes = Bench(COMPANY, unique="a", conflicts=["registration"]).run(**first), []
    for action in ("merge", "reject", "merge", "reject"):
        one, other = random.sample(sorted(first), 2)
        bench.decide(action, one, other)
        noes += [(one, other)] * (action == "reject")
    bench.run(**first | second)
    assert all(bench.ids[one] != bench.ids[other] for one, other in noes)
    for cluster in map(str.split, bench.merged):
        assert Counter(name[0] for name in cluster)["a"] <= 1
        held = (name for name in cluster if "registration" not in bench.rows[name]["suspect"])
        assert len({(first | second)[name][1] for name in held} - {None}) <= 1
