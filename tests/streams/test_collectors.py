"""Collectors' runs, through Python and through a real server."""

import dataclasses
import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pydantic import BaseModel
from serving import serving

from onetruth.errors import ConfigError, UsageError
from onetruth.ingest.collecting.payloads import payloads_in, payloads_of

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"

PRICES = {
    "name": "web.prices",
    "kind": "collector",
    "collector": {"pattern": "scraper", "schema_version": 2, "max_size": "1MB"},
    "expect": {"max_rejected": 0.5},
    "columns": [{"name": "item", "type": "varchar"}, {"name": "price", "type": "decimal(20,2)"}],
}
ACCESS = {
    "roles": [{"name": "scraper", "write": ["web.prices"]}, {"name": "analyst", "read": ["silver.*"]}],
    "users": [
        {"name": name, "roles": [role]} for name, role in (("bot", "scraper"), ("twin", "scraper"), ("ana", "analyst"))
    ],
}


@pytest.fixture
def web(project):
    project.write("governance/prices.yml", {"sources": [PRICES], **ACCESS})
    return project


def prices(**items):
    return [{"item": item, "price": price} for item, price in items.items()]


def shown(project):
    return dict(project.rows("select item, price from silver.web__prices"))


def test_a_rerun_replaces_its_run_and_trace_names_the_pulls(web):
    web.model("totals", "select sum(price) as total from {{ source('web', 'prices') }}")
    first = web.collect("web.prices", prices(a=1, b=2), "monday")
    web.collect(
        "web.prices", iter(['{"item":  "c", "price": 1234567890123456.78}', "<html>"]), "tuesday", schema_version=2
    )
    web.publish()
    assert shown(web) == {"a": "1.00", "b": "2.00", "c": "1234567890123456.78"}
    assert web.rows(
        "select _payload, _schema_version from bronze.web__prices where _run_id = 'tuesday' order by _line"
    ) == [
        ['{"item":  "c", "price": 1234567890123456.78}', "2"],
        ["<html>", "2"],
    ]
    assert web.rows("select file, line, raw from governance.dead_letters") == [["run tuesday", 2, "<html>"]]

    with web.pull("web.prices", "monday") as pull:
        pull.add(prices(a=5))
        pull.add({"item": "d", "price": Decimal("0.10")})
        assert web.run().status == "unchanged"
    assert (pull.result.records, pull.result.replaced) == (2, first.batch)
    web.publish()
    assert shown(web) == {"a": "5.00", "c": "1234567890123456.78", "d": "0.10"}
    pulls = [
        (b.batch, b.pull.run_id, b.pull.pattern, b.pull.schema_version)
        for s in web.trace("gold.totals.total").steps
        for b in s.batches
    ]
    assert pulls == [(2, "tuesday", "scraper", "2"), (3, "monday", "scraper", "2")]

    web.withdraw("run monday")
    web.publish()
    assert shown(web).keys() == {"a", "b", "c"}


def test_a_run_that_does_not_finish_leaves_the_earlier_one(web):
    def failing():
        yield from prices(a=9) * 25_000
        raise ConnectionError

    web.collect("web.prices", prices(a=1), "monday")
    with pytest.raises(ConnectionError):
        web.collect("web.prices", failing(), "monday")
    with pytest.raises(UsageError, match="was abandoned"), web.pull("web.prices", "monday") as pull:
        pull.add(prices(a=9))
        with pytest.raises(UsageError, match="a value of the type set"):
            pull.add({"item": set()})
    with web.pull("web.prices", "monday") as pull:
        pull.add(prices(a=9))
        pull.abandon()
    killed = (
        "pull = onetruth.open().pull('web.prices', 'monday'); pull.add({'item': 'unheard-of'}); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", f"import onetruth, os; {killed}"], cwd=web.root).returncode == -9
    assert [(batch.file, batch.rows) for batch in web.batches().batches] == [("run monday", 1)]
    assert not [file for file in web.root.rglob("*") if file.is_file() and b"unheard-of" in file.read_bytes()]


def test_a_wrong_call_is_refused_before_anything_is_pulled(web):
    web.source("crm.people", {"id": "bigint"})
    for arguments, options, words in [
        (("web.price", []), {}, 'Did you mean "web.prices"'),
        (("crm.people", []), {}, "only a collector takes runs"),
        (("web.prices", [], "a b"), {}, "A run ID has"),
        (("web.prices", []), {"schema_version": 1}, "is at schema version 2"),
        (("web.prices", [("a", 1)]), {}, "has no names"),
        (("web.prices", [None]), {}, "NoneType is no record"),
    ]:
        with pytest.raises(UsageError, match=words):
            web.collect(*arguments, **options)
    web.write("governance/role.yml", {"roles": [{"name": "other", "write": ["crm.people"]}]})
    with pytest.raises(ConfigError, match=r'No collector is named "crm\.people"'):
        web.batches()


def test_an_empty_run_blocks_the_release(web):
    web.collect("web.prices", [], "monday")
    assert "run monday: has no rows" in web.blocked()


def test_a_real_dlt_resource_is_a_run(web, monkeypatch, tmp_path):
    monkeypatch.setenv("DLT_DATA_DIR", str(tmp_path / "dlt"))
    import dlt

    @dlt.resource
    def pages():
        yield prices(a=1, b=2)
        yield pa.table({"item": ["c"], "price": [Decimal("3.30")]})

    @dlt.source
    def shop():
        return pages(), dlt.resource(prices(z=0), name="others")

    assert web.collect("web.prices", pages()).records == 3
    assert (
        web.collect(
            "web.prices", shop().with_resources("others").others.add_map(lambda row: row | {"price": 7})
        ).records
        == 1
    )
    with pytest.raises(UsageError, match="several tables: pages, others"):
        web.collect("web.prices", shop())
    web.publish()
    assert shown(web) == {"a": "1.00", "b": "2.00", "c": "3.30", "z": "7.00"}
    assert dlt.current.run_context().runtime_config.dlthub_telemetry is False


def test_records_may_be_of_the_usual_python_types():
    class Model(BaseModel):
        at: datetime

    plain = dataclasses.make_dataclass("Plain", ["n"])
    frame = pd.DataFrame({"x": [1.5, None]})
    given = [Model(at=datetime(2026, 1, 1, tzinfo=UTC)), plain(np.int64(3)), frame, b'{"a": 1}']
    assert list(payloads_of(given)) == [
        '{"at":"2026-01-01T00:00:00+00:00"}',
        '{"n":3}',
        '{"x":1.5}',
        '{"x":null}',
        '{"a": 1}',
    ]


def test_a_page_is_split_and_not_rewritten():
    assert payloads_in(b' [ {"a": 1.10} ,\n{"b": "]"}]\n', False) == ['{"a": 1.10}', '{"b": "]"}']
    assert payloads_in(b"[ ]", False) == []
    for broken in (b"", b"{}", b"[{}", b"[{},]", b"[{}] x", b"[{} {}]"):
        with pytest.raises(UsageError):
            payloads_in(broken, False)


def test_a_run_over_http_needs_its_right_and_all_its_pages(web):
    web.collect("web.prices", prices(a=1), "monday")
    with serving(web) as server:

        def start(user="bot", **more):
            return server.api(user, "pulls", {"source": "web.prices", "run_id": "monday"} | more)

        def put(pull, page, body, user="bot", **headers):
            return server.api(user, f"pulls/{pull}/pages/{page}", body, method="PUT", **headers)

        def finish(pull, pages):
            return server.api("bot", f"pulls/{pull}/finish", {"pages": pages})

        assert server.send("/api/v1/pulls", {"source": "web.prices"}).status == 401
        assert start("ana").status == start(source="no.such").status == 403
        assert start(schema_version=1).status == 400
        stale, pull = start().json["pull"], start().json["pull"]
        assert put(stale, 1, "[]").status == put(pull, 1, "[]", "twin").status == 404

        assert put(pull, 2, '{"item": "c", "price": 3}\n', Content_Type="application/x-ndjson").json == {"records": 1}
        assert finish(pull, 2).json == {"error": "Of 2 pages, these have not come: 1. Send them."}
        assert put(pull, 1, '[{"item": "a"').status == 400
        assert put(pull, 1, "item,price", Content_Type="text/csv").status == 415
        for price in (0, 2):
            assert put(pull, 1, json.dumps(prices(b=price))).status == 200
        assert finish(pull, 1).status == 400
        assert finish(pull, 2).json == finish(pull, 2).json
        assert (finish(pull, 2).json["replaced"], put(pull, 3, "[]").status) == (1, 400)

        large, page = start(run_id="large").json["pull"], json.dumps(prices(**{"x" * 600_000: 1}))
        assert [put(large, number, page).status for number in (1, 2)] == [200, 413]
        assert server.api("bot", f"pulls/{large}", method="DELETE").status == 200
        assert finish(large, 1).status == 404
        assert put(start(run_id="unfinished").json["pull"], 1, json.dumps(prices(z=1))).status == 200
    web.publish()
    assert web.rows("select item, price from silver.web__prices order by _line") == [["b", "2.00"], ["c", "3.00"]]


def test_someone_who_was_erased_stays_out_of_later_runs(project):
    columns = [{"name": "email", "type": "varchar", "attribute": "person.email"}]
    entities = [{"name": "person", "attributes": [{"name": "email"}]}]
    project.write(
        "governance/web.yml",
        {"entities": entities, "sources": [{"name": "web.people", "kind": "collector", "columns": columns}]},
    )
    people = [{"email": "ada@example.com"}, {"email": "bo@example.com"}]
    project.collect("web.people", people, "one")
    project.publish()
    assert project.erase("person", "email=ada@example.com", yes=True).verified
    assert "1 row kept out" in project.collect("web.people", people, "two").warnings[0]
    project.publish()
    assert project.column("select email from silver.web__people") == ["bo@example.com"] * 2
