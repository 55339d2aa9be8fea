import pytest
import trading


@pytest.fixture(scope="session")
def trade(tmp_path_factory):
    return trading.built(tmp_path_factory)


@pytest.fixture
def own_trade(trade, tmp_path):
    return trade.copy(tmp_path / "trade")
