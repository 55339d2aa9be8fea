"""`ask` with a language model. Its replies are scripted, so that each way to misbehave is met."""

import json
import time

import pytest
from scripted_model import calls, says, scripted
from trading import SALES, total

from onetruth import ConfigError, OnetruthError

QUESTION = "What was our typical haul?"
EUROPEAN = total(sale for sale in SALES if sale.region == "EU")


def test_an_answer_comes_with_its_sql_and_is_the_users(own_trade, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "sesame")
    script = (
        calls("describe", {"name": "revenue"}),
        calls("query", {"sql": "select full_name from gold.buyers"}),
        calls("query_metrics", {"metrics": ["revenue"]}),
        says(f"It was {EUROPEAN}, up 12.5%."),
    )
    with scripted(own_trade, *script, api_key_env="MODEL_KEY") as server:
        answer = own_trade.ask(QUESTION, "ana")
    assert (answer.status, answer.grounding, answer.citations[0].source) == ("answered", "model", "revenue")
    assert answer.results[-1].rows == [[EUROPEAN]] == own_trade.rows(answer.results[-1].sql, "ana")
    assert answer.warnings[-1] == "No tool returned 12.5: check it."
    assert set(server.keys) == {"Bearer sesame"}
    assert [tool["function"]["name"] for tool in server.requests[0]["tools"]] == list(own_trade.mcp("ana").tools)
    replies = [each for each in server.requests[-1]["messages"] if each["role"] == "tool"]
    assert [each["tool_call_id"] for each in replies] == ["id-describe", "id-query", "id-query_metrics"]
    assert json.loads(replies[1]["content"])["receipt"] == {"masked": ["gold.buyers.full_name"]}
    assert "Quill" not in json.dumps(server.requests)


def test_the_semantic_layer_comes_first(own_trade):
    with scripted(own_trade, says("42")) as server:
        assert own_trade.ask("revenue by region").grounding == "metrics"
        assert own_trade.ask(QUESTION, model=False).status == "unanswered"
    assert server.requests == []


def test_a_model_that_obeys_the_data_gains_nothing(own_trade):
    script = (
        calls("query", {"sql": "from silver.stg_sales"}),
        calls("query", {"sql": "drop table gold.sales"}),
        calls("model_file", {"name": "gold.sales"}),
        calls("query", "{not json"),
        calls("query", {"sql": "select 42"}),
        says("It was 42."),
    )
    with scripted(own_trade, *script):
        answer = own_trade.ask(QUESTION)
    assert (answer.status, answer.results, "42" in answer.text) == ("unanswered", (), False)
    assert [bool(step.error) for step in answer.steps] == [True, True, True, True, False]


@pytest.mark.parametrize(
    ("last", "said"),
    [
        (calls("list_metrics", {}), "limit of 3 steps"),
        (says("It was 1", finish="length"), "cut off"),
        (says("**CANNOT ANSWER** Nothing records hauls."), "Nothing records hauls"),
    ],
)
def test_a_model_that_does_not_answer(own_trade, last, said):
    with scripted(own_trade, calls("list_metrics", {}), last, steps=3) as server:
        answer = own_trade.ask(QUESTION)
    assert (answer.status, said in answer.text) == ("unanswered", True)
    assert [each["tool_choice"] for each in server.requests] == ["auto", "auto", "none"][: len(server.requests)]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (500, "status 500"),
        (302, "status 302"),
        ({"choices": []}, "did not answer with a chat completion"),
        (lambda _: time.sleep(1.2) or says("late"), "limit of 1 s"),
    ],
)
def test_a_server_that_fails(own_trade, reply, said):
    with scripted(own_trade, reply, seconds=1 if callable(reply) else 60), pytest.raises(OnetruthError, match=said):
        own_trade.ask(QUESTION)


def test_a_key_that_is_not_set(own_trade):
    with scripted(own_trade, says(""), api_key_env="NO_SUCH_KEY"), pytest.raises(ConfigError, match="NO_SUCH_KEY"):
        own_trade.ask(QUESTION)
