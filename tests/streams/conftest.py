from contextlib import closing

import pytest
from mock_kafka import Cluster, Registry
from projects import Workshop


@pytest.fixture(scope="session")
def cluster():
    with closing(Cluster()) as started:
        yield started


@pytest.fixture
def registry(monkeypatch):
    with closing(Registry()) as started:
        monkeypatch.setenv("REGISTRY_URL", started.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield started


class Streaming(Workshop):
    """A project with the source shop.orders, on a topic of its own."""

    def declare(self, columns, kafka=None, **keys):
        listed = [
            {"name": name} | (kind if isinstance(kind, dict) else {"type": kind}) for name, kind in columns.items()
        ]
        kafka = {"topic": self.topic, "brokers": self.cluster.brokers} | (kafka or {})
        source = {"name": "shop.orders", "kind": "kafka", "kafka": kafka, "columns": listed, "retries": 0}
        self.write("governance/orders.yml", {"sources": [source | {"expect": {"max_rejected": 1}} | keys]})

    def send(self, *values, **options):
        self.cluster.send(self.topic, *values, **options)

    def silver(self, columns):
        return self.rows(f"select {columns} from silver.shop__orders order by all")

    def letters(self):
        found = self.rows("select file, reason from governance.dead_letters order by batch_id, line")
        return {file.removeprefix(f"topic {self.topic}, "): reason for file, reason in found}


@pytest.fixture
def stream(cluster, tmp_path):
    project = Streaming.start(tmp_path / "project")
    project.cluster, project.topic = cluster, cluster.topic()
    return project
