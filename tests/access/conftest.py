import pytest
from access.guarded import ACCESS


@pytest.fixture
def guarded(shop):
    """Decisions apply with no run, so this costs only a copy."""
    shop.write("governance/access.yml", ACCESS)
    return shop


@pytest.fixture(scope="module")
def shared(built_shop, tmp_path_factory):
    """The same, for tests that change nothing."""
    shop = built_shop.copy(tmp_path_factory.mktemp("guarded") / "shop")
    shop.write("governance/access.yml", ACCESS)
    return shop
