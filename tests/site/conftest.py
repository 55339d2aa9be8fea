import pytest
from serving import serving
from storefront import furnish


@pytest.fixture(scope="session")
def storefront(built_shop, tmp_path_factory):
    """Only read it."""
    shop = built_shop.copy(tmp_path_factory.mktemp("site") / "shop")
    shop.write("onetruth.yml", {"server": {"requests_per_second": 10_000}})
    return furnish(shop)


@pytest.fixture(scope="module")
def server(storefront, tmp_path_factory):
    """Of a copy, which one module's tests share and may change."""
    with serving(storefront.copy(tmp_path_factory.mktemp("served") / "shop")) as running:
        yield running
