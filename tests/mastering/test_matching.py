import json
import math
import runpy
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random
from typing import get_args

import pytest
from mastered import Bench

from onetruth.config.masters import Kind

INVENTED = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "invented_records.py"))
COMPANY = {**INVENTED["COMPANIES"], "registration": "identifier"}
PERSON = {"name": "person_name", "email": "email", "phone": "phone", "born": "date", "street": "address"}
OFFICE = ("1 High Street", "Leeds", "0113 496 0123")


@cache
def invented(kind, count):
    """The fields, each record's values, and each record's true cluster."""
    fields, made = INVENTED[kind.upper()], INVENTED[kind](count)
    named = {record["source"] + record["source_id"]: record for record in made}
    values = {name: [record[field] for field in fields] for name, record in named.items()}
    return fields, values, {name: record["cluster"] for name, record in named.items()}


def f1(ids, truth):
    def pairs(labels):
        return sum(math.comb(size, 2) for size in Counter(labels).values())

    return 2 * pairs((ids[name], truth[name]) for name in truth) / (pairs(ids.values()) + pairs(truth.values()))


@pytest.fixture(params=[0, 300], ids=["alone", "among others"])
def others(request):
    """A verdict must not depend on how much there is to learn from."""
    return {f"c{n}": values for n, values in enumerate(invented("companies", request.param)[1].values())}


@pytest.mark.parametrize("unique", ["", "abc"])
@pytest.mark.parametrize("kind", ["people", "companies"])
def test_it_needs_no_labels_and_no_settings(kind, unique):
    fields, records, truth = invented(kind, 2000)
    bench = Bench(fields, unique).run(**records)
    assert f1(bench.ids, truth) > 0.95
    assert bench.summary.pairs_scored < 20 * len(records)


def test_the_order_of_records_changes_nothing():
    fields, records, _ = invented("companies", 300)
    shuffled = dict(Random(0).sample(sorted(records.items()), len(records)))
    assert Bench(fields).run(**records).table == Bench(fields).run(**shuffled).table


def test_each_pass_makes_its_own_matches(others):
    bench = Bench(COMPANY).run(
        a1=["Brannoch Resources", None, None, None, "GB 1111-2222"],
        b1=["Brannoch Res. Ltd", None, None, None, "gb11112222"],
        a2=["Kelvarra Mining GmbH", "Hauptstraße 4", "Essen"],
        b2=["KELVARRA MINING", "Hauptstr. 4", "Essen"],
        a3=["Ostrevant Offshore AS", None, "Bergen"],
        b3=["Ostrevant Ofshore", None, "Bergen"],
        **others,
    )
    assert bench.merged[:3] == ["a1 b1", "a2 b2", "a3 b3"]
    assert [bench.rows[name]["matched_by"] for name in ("a1", "a2", "a3")] == ["exact", "fuzzy", "model"]


@pytest.mark.parametrize("filler", [None, "", " ", "n/a", "UNKNOWN", "-"])
def test_blanks_and_placeholders_never_match(filler):
    records = {"a1": ["Brannoch", *[filler] * 4], "b1": ["Halvern", *[filler] * 4]}
    bench = Bench(COMPANY).run(**records, a2=[filler] * 5, b2=[filler] * 5)
    assert len(set(bench.ids.values())) == 4
    assert not bench.questions()


def test_an_identifier_that_unrelated_records_share_is_not_matched_on():
    names = ["Brannoch Resources", "Kelvarra Mining", "Ostrevant Offshore", "Halvern Foods", "Dunmarrow Shipping"]
    bench = Bench(COMPANY).run(**{f"a{n}": [name, None, None, None, "GB48151623"] for n, name in enumerate(names)})
    assert bench.merged == []


def test_one_identifier_under_two_names_is_merged_and_shown_to_a_steward():
    bench = Bench(COMPANY).run(a1=["Brannoch", None, None, None, "4471"], b1=["Halvern", None, None, None, "4471"])
    assert bench.merged == list(bench.questions(merged=True)) == ["a1 b1"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Kelvarra Mining Ltd", "Kelvarra Offshore Ltd"),
        ("Kelvarra Mining Ltd", "Kelvarra Minerals"),
        ("Brannoch Fund 2 LP", "Brannoch Fund 3 LP"),
        ("Brannoch Fund II LP", "Brannoch Fund III LP"),
        ("Brannoch Fund I", "Brannoch Fund II"),
        ("First National Bank of Ohio Inc", "First National Bank of Iowa Inc"),
        ("n/a", "unknown"),
    ],
)
def test_companies_that_share_an_office_are_left_to_a_steward(one, other, others):
    bench = Bench(COMPANY).run(a1=[one, *OFFICE], b1=[other, *OFFICE], **others)
    assert bench.ids["a1"] != bench.ids["b1"]
    assert "a1 b1" in bench.questions()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Brannoch Fund II LP", "Brannoch Fund 2 LP"),
        ("Kelvarra Mining Ltd", "Kelvara Minnig Ltd"),
        ("Halvern Sea Foods Inc", "Halvern Seafoods Inc"),
        ("Ostrevant Engineering AS", "Ostrevant Eng. AS"),
    ],
)
def test_another_spelling_is_no_sister_company(one, other):
    others = {f"c{n}": values for n, values in enumerate(invented("companies", 300)[1].values())}
    assert "a1 b1" in Bench(COMPANY).run(a1=[one, *OFFICE], b1=[other, *OFFICE], **others).merged


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (["Robert Quill", "rq@example.com"], ["Bob Quill", "RQ@example.com"], True),
        (["Quill, Ada", None, None, "1980-03-04"], ["Ada Quil", None, None, "03/04/1980"], True),
        (["Ada Quill", None, OFFICE[2], None, OFFICE[0]], ["Tom Quill", None, OFFICE[2], None, OFFICE[0]], False),
        (["Tom Quill Jr", None, None, None, OFFICE[0]], ["Tom Quill Sr", None, None, None, OFFICE[0]], False),
        (["Tom Quill", None, None, "1950-03-04", OFFICE[0]], ["Tom Quill", None, None, "1981-11-23", OFFICE[0]], False),
        (["Ada Quill", "info@example.com", OFFICE[2]], ["Tom Marsh", "info@example.com", OFFICE[2]], False),
        ([None, None, None, None, OFFICE[0]], [None, None, None, None, OFFICE[0]], False),
    ],
)
def test_a_household_or_an_office_is_not_one_person(one, other, same):
    bench = Bench(PERSON).run(a1=one, b1=other)
    assert (bench.merged, list(bench.questions())) == ((["a1 b1"], []) if same else ([], ["a1 b1"]))


def test_companies_that_share_only_a_name_and_a_town_are_left_to_a_steward(others):
    bench = Bench(COMPANY).run(a1=["Golden Dragon", *OFFICE], b1=["Golden Dragon", "48 Mill Lane", "Leeds"], **others)
    assert bench.ids["a1"] != bench.ids["b1"]


def test_given_and_family_names_may_be_in_each_others_fields():
    bench = Bench({"given": "person_name", "family": "person_name", "born": "date"})
    assert bench.run(a1=["Ada", "Quill", "1980-01-02"], b1=["Quill", "Ada", "1980-01-02"]).merged == ["a1 b1"]


@pytest.mark.parametrize("kind", get_args(Kind))
def test_any_kind_of_field_will_do_alone_and_with_any_number_of_records(kind):
    bench = Bench({"value": kind})
    assert bench.run().ids == {}
    assert bench.run(a1=[None]).ids == {"a1": "CO-000001"}
    assert bench.run(a1=[None], a2=["Halvern 2048173"], b1=["🙂 \0 ' \" 北京 " * 200], b2=["?"]).merged == []
    assert Bench({"value": kind}).run(a1=["4471 9023"], b1=["58"]).merged == []
    assert bench.run().ids == {}


def test_the_thresholds_divide_merges_from_the_queue_and_the_rest():
    records = {"a1": ["Kelvarra Mining"], "b1": ["Kelvara Mining"]}
    score = Bench(COMPANY).run(**records).rows["a1"]["score"]
    assert 0.5 < score < 0.95
    queued = Bench(COMPANY, merge_above=0.95).run(**records)
    apart = Bench(COMPANY, merge_above=0.95, review_above=0.95).run(**records)
    assert (queued.merged, queued.questions()["a1 b1"]["score"]) == ([], score)
    assert (apart.merged, apart.questions()) == ([], {})


@pytest.mark.parametrize("kind", ["people", "companies"])
def test_the_evidence_adds_up_to_the_score_and_holds_no_value(kind):
    fields, records, _ = invented(kind, 600)
    bench = Bench(fields, merge_above=0.97, review_above=0.01).run(**records)
    asked = [pair for row in bench.rows.values() for pair in zip(row["questions"], row["evidence"], strict=True)]
    by_model = [(question["score"], json.loads(text)) for question, text in asked if question["score"] < 0.97]
    assert len(by_model) > 3
    for score, evidence in by_model:
        assert sum(item["weight"] for item in evidence) == pytest.approx(math.log(score / (1 - score)), abs=0.4)
    held = json.dumps(bench.table.to_pylist()).lower()
    assert not [values[0] for values in records.values() if len(values[0]) > 5 and f'"{values[0].lower()}' in held]


class TestLaterRuns:
    def test_only_new_records_are_scored(self):
        fields, records, truth = invented("companies", 1500)
        late = Random(0).sample(sorted(records), 15)
        bench = Bench(fields).run(**{name: values for name, values in records.items() if name not in late})
        first, before = bench.summary, bench.ids
        bench.run(**records)
        assert 0 < bench.summary.pairs_scored < first.pairs_scored / 20
        assert bench.summary.model == first.model
        assert before.items() <= bench.ids.items()
        assert f1(bench.ids, truth) > 0.97

    def test_nothing_is_scored_when_only_case_changes(self):
        fields, records, _ = invented("companies", 300)
        bench = Bench(fields).run(**records)
        before = bench.ids, bench.questions()
        bench.run(**{name: [value.upper() for value in values] for name, values in records.items()})
        assert (bench.ids, bench.questions(), bench.summary.pairs_scored) == (*before, 0)

    def test_a_changed_record_is_matched_again(self):
        records = {"a1": ["Kelvarra Mining"], "a2": ["Halvern Foods"], "a3": ["Dunmarrow Shipping"]}
        bench = Bench(COMPANY).run(**records, b1=["Kelvarra Mining Ltd"])
        assert bench.merged == ["a1 b1"]
        assert bench.run(**records, b1=["Halvern Foods Inc"]).merged == ["a2 b1"]
        assert bench.rows["b1"]["former_ids"] is None

    def test_the_model_is_learnt_again_when_a_source_has_doubled(self):
        fields, records, _ = invented("people", 600)
        listed, bench, learnt = list(records.items()), Bench(fields), []
        for size in (200, 300, 500):
            learnt.append(sum(bench.run(**dict(listed[:size])).summary.learnt_from))
        assert learnt == [200, 200, 500]

    def test_answers_teach_the_model_about_pairs_that_nobody_saw(self):
        names = sorted({values[0].split()[0] for values in invented("companies", 400)[1].values()})[::3][:40]
        records = {}
        for n, name in enumerate(names):
            records |= {f"a{n}": [f"{name} Fund 1", f"{n} {name} Road"], f"b{n}": [f"{name} Fund 2", f"{n} {name} Rd"]}
        bench = Bench({"name": "organization", "street": "address"}).run(**records)
        assert bench.merged == []
        for n in range(20):
            bench.decide("accept", f"a{n}", f"b{n}")
        unseen = set(bench.run(**records).merged) - {f"a{n} b{n}" for n in range(20)}
        assert len(unseen) > 15
        assert unseen <= {f"a{n} b{n}" for n in range(20, 40)}
        bench.decisions.clear()
        assert bench.run(**records).merged == []
