import pytest
from monitor.servers import Mail, Web, serving


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr("onetruth.monitor.channels.PAUSES", (0, 0))


@pytest.fixture
def web():
    with serving(Web()) as server:
        yield server


@pytest.fixture
def mail():
    with serving(Mail()) as server:
        yield server
