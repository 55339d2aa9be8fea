import json
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from onetruth.cli.app import app
from onetruth.errors import Refusal, UsageError
from onetruth.mastering.stewarding.deciding import Steward

FILING, ACCOUNT = "silver.reg__filings", "silver.crm__accounts"


def the_pair(project):
    (pair,) = project.steward_list().pairs
    return pair


def test_the_queue_shows_both_records_and_the_evidence(built):
    pair = the_pair(built)
    assert [record.values["name"] for record in pair.records] == ["Tessaly Wind Farm 2", "Tessaly Wind Farm 1 LLC"]
    weights = {each.about: each.weight for each in pair.evidence}
    assert weights["city"] > 0 > weights["one of a series"]
    assert built.rows("select pair, score from silver.master__company_queue") == [[pair.pair, pair.score]]


def test_a_yes_outlives_new_records_until_it_is_undone(companies):
    before, started = companies.ids(), datetime.now(UTC)
    (made,) = companies.steward_accept(the_pair(companies).pair, by="maria").decisions
    assert (made.author, made.records, made.other_records) == ("maria", (f"{ACCOUNT}:3",), (f"{FILING}:F4",))
    assert started <= made.decided_at <= datetime.now(UTC)
    assert companies.steward_list().total == 0
    assert companies.ids() == before

    assert "gold.companies" in companies.publish().built
    merged = before | {"F4": before["3"]}
    assert (companies.ids(), companies.redirects()) == (merged, {before["F4"]: before["3"]})
    shown = companies.steward_show(before["F4"].lower())
    assert (shown.golden_id, shown.former_ids) == (before["3"], (before["F4"],))
    assert {record.matched_by for record in shown.records} == {"steward"}

    companies.add_accounts("2", "3,Tessaly Two,,Dallas,US,,,2026-02-01")
    companies.publish()
    assert companies.ids() == merged

    companies.steward_undo(made.id, by="noor")
    companies.publish()
    assert (companies.ids(), companies.redirects()) == (before, {})
    log = [(each.action, each.author, each.undoes, each.undone_by) for each in companies.steward_log().decisions]
    assert log == [("undo", "noor", 1, None), ("accept", "maria", None, 2)]


def test_reject_split_and_merge_take_effect_and_are_undone(companies):
    before, pair = companies.ids(), the_pair(companies).pair
    companies.steward_reject(pair)
    companies.steward_split("crm__accounts:1")
    companies.steward_merge([before["F2"], "crm__accounts:5"])
    companies.steward_merge([before["F5"], before["4"]], force=True)
    companies.publish()
    after = companies.ids()
    assert after["1"] != after["F1"]
    assert {after["1"], after["F1"]} == {before["1"], "CO-000009"}
    assert companies.redirects() == {before["5"]: before["F2"], before["F5"]: before["4"]}
    assert companies.value("select count(*) from silver.master__company_queue") == 0

    companies.rollback()
    assert companies.steward_list().total == 0
    companies.steward_undo([1, 2, 3, 4])
    companies.publish()
    assert companies.ids() == before
    assert companies.redirects() == {"CO-000009": before["1"]}
    assert the_pair(companies).pair == pair


def test_a_yes_that_could_not_take_effect_is_refused(companies):
    ids = companies.ids()
    with pytest.raises(Refusal, match=r"differ in registration.* --force"):
        companies.steward_merge([ids["F5"], ids["4"]])
    with pytest.raises(Refusal, match="of one source, which is declared unique"):
        companies.steward_merge([ids["F3"], ids["F4"]])
    companies.steward_reject(the_pair(companies).pair, by="maria")
    # No run has merged these two yet, but the no reaches through the merge all the same.
    companies.steward_merge([ids["3"], ids["5"]])
    with pytest.raises(Refusal, match=r"Decision 1, by maria, .* steward undo 1"):
        companies.steward_merge([ids["5"], ids["F4"]], force=True)
    assert len(companies.steward_log().decisions) == 2


def test_a_decision_is_checked_against_one_that_came_meanwhile(companies, monkeypatch):
    pair, obstacle = the_pair(companies).pair, Steward._obstacle

    def while_another_rejects(*arguments):
        companies.steward_reject(pair, by="noor")
        return obstacle(*arguments)

    monkeypatch.setattr(Steward, "_obstacle", while_another_rejects)
    with pytest.raises(Refusal, match="by noor"):
        companies.steward_accept(pair)


def test_a_command_records_all_of_its_decisions_or_none(companies):
    pair = the_pair(companies).pair
    with pytest.raises(UsageError, match='No pair "beef"'):
        companies.steward_accept([pair, "beef"])
    companies.steward_accept(pair)
    with pytest.raises(UsageError, match="no decision 7"):
        companies.steward_undo([1, 7])
    assert [each.undone_by for each in companies.steward_log().decisions] == [None]
    companies.steward_undo(1)
    for number, said in ((1, "was undone already"), (2, "is an undo")):
        with pytest.raises(UsageError, match=said):
            companies.steward_undo(number)


@pytest.mark.parametrize(
    ("method", "argument", "said"),
    [
        ("list", "compny", 'Did you mean "company"'),
        ("show", "Brannoch", "Give a golden ID such as CO-000123"),
        ("show", "CO-000999", 'no record or golden ID "CO-000999"'),
        ("show", "crm__acounts:1", 'Did you mean "silver.crm__accounts"'),
        ("show", "crm__accounts:1' or ''='", "no record or golden ID"),
        ("merge", ["crm__accounts:1", "reg__filings:F1"], "one golden record already"),
        ("merge", [], "Name what to decide on"),
        ("split", "CO-000001", "Name the records to take out"),
        ("split", "crm__accounts:5", "no other record"),
        ("split", ["crm__accounts:1", "crm__accounts:2"], "one golden record at a time"),
    ],
)
def test_a_wrong_call_names_its_cause(built, method, argument, said):
    with pytest.raises(UsageError, match=said):
        getattr(built, f"steward_{method}")(argument)


def test_there_is_nothing_to_decide_before_a_run(unbuilt):
    with pytest.raises(UsageError, match="onetruth run"):
        unbuilt.steward_list()
    (unbuilt.root / "governance/masters.yml").unlink()
    with pytest.raises(UsageError, match="No entity is mastered"):
        unbuilt.steward_list()


def test_looking_at_records_is_logged_without_their_ids(companies):
    companies.steward_show("reg__filings:F3")
    logged = json.dumps(companies.rows("from governance.access_log"))
    assert "master__company_records" in logged
    assert "F3" not in logged


def test_the_commands(companies):
    def call(*arguments):
        result = CliRunner().invoke(app, ["-C", str(companies.root), "steward", *arguments], env={"COLUMNS": "200"})
        assert result.exit_code == 0, result.output
        return result.stdout

    pair = json.loads(call("list", "--json"))["pairs"][0]["pair"]
    assert all(words in call("list") for words in ("Tessaly Wind Farm 2", "against", f"steward accept {pair}"))
    assert f"{FILING}:F1" in call("show", "CO-000001")
    assert f"Decision 1, by [b]maria: reject {ACCOUNT}:3 and {FILING}:F4" in call("reject", pair, "--by", "[b]maria")
    assert "No pair waits" in call("list")
    assert "undo decision 1" in call("undo", "1")
    assert "Decision 3" in call("accept", pair)
    assert f"split {ACCOUNT}:1 from {FILING}:F1" in call("split", "crm__accounts:1")
    assert json.loads(call("merge", "CO-000004", "CO-000008", "--force", "--json"))["decisions"][0]["forced"]
    assert "by 2" in call("log")
