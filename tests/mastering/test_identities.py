from collections import defaultdict

from hypothesis import given, settings
from hypothesis import strategies as st
from mastered import Bench


def run(bench, **keys):
    """Records with one key are one entity."""
    return bench.run(**{name: [str(key)] for name, key in keys.items()}).ids


def redirects(bench):
    return {(old, row["golden_id"]) for row in bench.table.to_pylist() for old in row["former_ids"] or ()}


def start(**settings):
    return Bench({"key": "identifier"}, **settings)


def test_ids_have_the_entitys_first_letters_or_a_prefix():
    assert run(start(), a1=1, a2=2) == {"a1": "CO-000001", "a2": "CO-000002"}
    assert run(start(prefix="ORG"), a1=1) == {"a1": "ORG-000001"}


def test_the_oldest_id_outlives_a_merge_and_the_other_comes_back_with_a_split():
    bench = start()
    before = run(bench, a1=1, b1=2, b2=2, b3=2)
    assert set(run(bench, a1=1, b1=1, b2=1, b3=1).values()) == {"CO-000001"}
    assert redirects(bench) == {("CO-000002", "CO-000001")}
    assert run(bench, a1=1, b1=2, b2=2, b3=2) == before
    assert not redirects(bench)


def test_the_larger_part_of_a_split_keeps_the_id():
    bench = start()
    run(bench, a1=1, b1=1, b2=1)
    assert run(bench, a1=2, b1=1, b2=1) == {"a1": "CO-000002", "b1": "CO-000001", "b2": "CO-000001"}


def test_a_redirect_leads_straight_to_the_end_of_a_chain_of_merges():
    bench = start()
    for keys in ((1, 2, 3), (1, 2, 2), (1, 1, 1)):
        run(bench, **dict(zip(("a1", "a2", "a3"), keys, strict=True)))
    expected = {("CO-000002", "CO-000001"), ("CO-000003", "CO-000001")}
    assert redirects(bench) == expected
    run(bench, a1=1)
    assert redirects(bench) == expected


def test_an_id_outlives_the_record_that_first_had_it():
    bench = start()
    run(bench, a1=1)
    run(bench, a1=1, b1=1)
    assert run(bench, b1=1) == {"b1": "CO-000001"}


def test_the_id_of_a_record_that_left_is_kept_for_it():
    bench = start()
    run(bench, a1=1, a2=2)
    assert run(bench, a1=1, a3=3)["a3"] == "CO-000003"
    assert run(bench, a1=1, a2=2, a3=3)["a2"] == "CO-000002"


def test_a_renamed_source_keeps_its_ids_and_decisions():
    bench = start()
    run(bench, a1=1, b1=1, b2=2)
    bench.decide("reject", "a1", "b1")
    before = run(bench, a1=1, b1=1, b2=2)
    bench.source_of = lambda name: "silver.c" if name[0] == "b" else "silver.a"
    assert run(bench, a1=1, b1=1, b2=2) == before


@settings(max_examples=100)
@given(st.lists(st.dictionaries(st.sampled_from([f"a{n}" for n in range(6)]), st.integers(1, 4)), max_size=6))
def test_no_history_moves_an_id_without_cause_or_gives_it_to_strangers(runs):
    bench, before, holders = start(), {}, defaultdict(set)
    for keys in runs:
        ids = run(bench, **keys)
        assert len(set(ids.values())) == len(set(keys.values())) == len({(keys[n], ids[n]) for n in keys})
        now = {golden: {name for name in ids if ids[name] == golden} for golden in ids.values()}
        for golden, names in now.items():
            assert golden not in holders or names & holders[golden]
            holders[golden] |= names
        for golden, names in before.items():
            assert names not in now.values() or now.get(golden) == names
        moved = dict(redirects(bench))
        assert len(moved) == len(redirects(bench))
        assert moved.keys().isdisjoint({*now, *moved.values()})
        before = now
