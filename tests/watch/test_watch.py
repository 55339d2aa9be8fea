"""`onetruth watch` as a process, on a project with two domains."""

import json
import signal
import subprocess
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
from mock_kafka import Cluster
from projects import Workshop
from watch.landed import as_landed

from onetruth import UsageError
from onetruth.lake.store import Lake
from onetruth.state.pipelines import Standing, standings

PIPELINES = [{"name": "sales", "select": "sales_total"}, {"name": "stock", "select": "stock_total", "owner": "depot"}]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Workshop.start(tmp_path_factory.mktemp("domains") / "project")
    for name in ("sales", "stock"):
        project.source(f"erp.{name}", {"amount": "integer"})
        project.write(f"landing/{name}/1.csv", "amount\n1\n")
        project.model(f"stg_{name}", f"select * from {{{{ source('erp', '{name}') }}}}", materialized="table")
        project.model(f"{name}_total", f"select sum(amount) as total from {{{{ ref('stg_{name}') }}}}")
    project.write("tests/no_negative_stock.sql", "select * from {{ ref('stg_stock') }} where amount < 0")
    project.write("governance/pipelines.yml", {"pipelines": PIPELINES})
    project.write("onetruth.yml", {"watch": {"settle": "0.3s", "monitor_every": "1h"}})
    project.publish()
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path / "project")


class Log:
    def __init__(self, process):
        self.process, self.lines = process, []
        threading.Thread(target=lambda: [self.lines.append(line) for line in process.stderr], daemon=True).start()

    def until(self, *words):
        for _ in range(3000):
            if any(all(word in line for word in words) for line in list(self.lines)):
                return
            assert self.process.poll() is None, self.lines
            time.sleep(0.05)
        raise TimeoutError(f"{words} never came: {self.lines}")

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(60) == 0
        return json.loads(self.process.stdout.read())


@contextmanager
def watching(project):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(project.command("watch", "--json"), **pipes) as process:
        try:
            yield Log(process)
        finally:
            process.kill()


def totals(project):
    return project.rows("select (from gold.sales_total), (from gold.stock_total)")[0]


def test_one_domain_publishes_what_arrives_while_the_other_is_blocked(project):
    project.write("landing/stock/2.csv", "amount\n-5\n")
    with (project.root / "landing/sales/2.csv").open("w") as upload, watching(project) as log:
        print("amount\n2", end="", file=upload, flush=True)
        log.until('"blocked"', '"stock"', "no_negative_stock")
        assert as_landed(project, "bronze.erp__sales")["amount"].to_pylist() == ["1"]
        with pytest.raises(UsageError, match="Another `onetruth watch`"):
            project.watch()
        print("0", file=upload)
        upload.close()
        log.until('"published"', '"sales"', "2 built")
        assert totals(project) == [21, 1]
        assert [failure.pipeline for failure in project.failures().failures] == ["stock"]
        log.until('"monitored"', "silver.stg_stock (blocked)")
        done = log.stop()
    assert (done["batches"], done["errors"], done["cut_short"]) == (2, 0, [])


def test_files_land_during_a_build_which_sigterm_ends_without_a_release(project):
    started = project.root / "started"
    slow = f"""
        import pathlib, time
        def model(dbt, session):
            pathlib.Path({str(started)!r}).touch()
            time.sleep(600)
            return session.sql("select 1 as a")
    """
    project.write("models/slow.py", slow)
    (project.root / "governance/pipelines.yml").unlink()
    with watching(project) as log:
        while not started.exists():
            assert log.process.poll() is None and not any("blocked" in line for line in log.lines), log.lines
            time.sleep(0.05)
        project.write("landing/sales/2.csv", "amount\n20\n")
        log.until('"landed"', "sales/2.csv")
        project.write("governance/broken.yml", "sourcez: []")
        log.until('"error"', "broken.yml:1")
        project.write("landing/sales/3.csv", "amount\n300\n")
        log.until('"landed"', "sales/3.csv")
        assert log.stop()["releases"] == 0
    for file in ("models/slow.py", "governance/broken.yml"):
        (project.root / file).unlink()
    assert len(as_landed(project, "bronze.erp__sales")) == 3 and totals(project) == [1, 1]
    assert project.publish().landed == [] and totals(project) == [321, 1]


def test_a_pipeline_builds_what_it_is_made_from_and_keeps_the_block_of_another(project):
    project.write("landing/stock/2.csv", "amount\n-5\n")
    project.write("landing/sales/2.csv", "amount\n2\n")
    assert "no_negative_stock" in project.blocked(pipeline="stock")
    result = project.publish(pipeline="sales")
    assert (result.built, result.failures, totals(project)) == (["silver.stg_sales", "gold.sales_total"], [], [3, 1])

    project.edit("governance/pipelines.yml", '"owner"', '"target_lag": "0.1s", "owner"')
    incidents = {(each.kind, each.asset, each.owner) for each in project.monitor().incidents}
    assert incidents == {("blocked", "silver.stg_stock", None), ("lag", "pipeline.stock", "depot")}
    project.write("landing/stock/2.csv", "amount\n5\n")
    project.write("landing/sales/3.csv", "amount\n4\n")
    project.publish(pipeline="stock")
    assert project.monitor().incidents == [] and totals(project) == [3, 6]
    with pytest.raises(UsageError, match='Did you mean "stock"'):
        project.run(pipeline="stocks")


def test_a_writer_keeps_landing_out_until_it_lets_it(project):
    writer, lander, landed = Lake(project.root), Lake(project.root, lands_only=True), threading.Event()

    def land():
        with lander.landing():
            landed.set()

    with writer.writer(lambda _: None):
        threading.Thread(target=land).start()
        assert not landed.wait(0.3)
        writer.let_land()
        assert landed.wait(30)


def test_a_topic_lands_while_a_source_that_is_down_becomes_an_incident(tmp_path):
    project, cluster = Workshop.start(tmp_path / "project"), Cluster()
    topic, columns = cluster.topic(), [{"name": "n", "type": "integer"}]
    up = {"name": "web.up", "kind": "kafka", "kafka": {"topic": topic, "brokers": cluster.brokers}, "columns": columns}
    down = up | {"name": "web.down", "kafka": {"topic": topic, "brokers_env": "UNSET_BROKERS"}, "retries": 0}
    project.write("governance/web.yml", {"sources": [up, down], "pipelines": [{"name": "all", "every": "1d"}]})
    standings(Lake(project.root).ensure_state()).save({"all": Standing(started_at=datetime.now(UTC))})
    cluster.send(topic, {"n": 1})
    with watching(project) as log:
        log.until('"landed"', "1 row from")
        cluster.send(topic, {"n": 2}, {"n": "three"})
        log.until('"monitored"', "silver.web__down (watch)")
        log.until("dead_letters")
        done = log.stop()
    cluster.close()
    assert (done["errors"], done["releases"]) == (1, 0)
    assert as_landed(project, "bronze.web__up")["_offset"].to_pylist() == [0, 1, 2]
    assert len(as_landed(project, "governance.dead_letters")) == 1
