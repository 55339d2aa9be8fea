import gc
import os
import shutil
from contextlib import ExitStack, suppress

import pytest
from hypothesis import HealthCheck, settings
from projects import Shop, Workshop
from warm.starting import VARIABLE, warm_starts

os.environ["DO_NOT_TRACK"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its threads spin for a tenth of a second in each process that loads NumPy

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        _keep_files_in_memory()
        stack = ExitStack()
        config.add_cleanup(stack.close)
        stack.enter_context(warm_starts())


def _keep_files_in_memory():
    """The tests write and sync very many small files."""
    with suppress(OSError):
        found = os.statvfs("/dev/shm")
        if found.f_bavail * found.f_frsize > 8 << 30 and not found.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")


@pytest.fixture
def cold(monkeypatch):
    """Every process starts as a user's does."""
    monkeypatch.setenv(VARIABLE, "")


@pytest.fixture
def project(tmp_path):
    """An empty dbt project."""
    return Workshop.start(tmp_path / "project")


@pytest.fixture(scope="session")
def built_shop(tmp_path_factory):
    """The shop with its first release. Only read it: `shop` gives one to change."""
    shop = Shop.start(tmp_path_factory.mktemp("shop") / "shop")
    shop.publish()
    return shop


@pytest.fixture(scope="session")
def _shop_aside(tmp_path_factory):
    """The folder that a shop was built in, and where it is kept."""
    home = tmp_path_factory.mktemp("own")
    Shop.start(home / "shop").publish()
    return home, home.rename(home.with_name("kept"))


@pytest.fixture
def shop(_shop_aside, tmp_path):
    """Put back where it was built, since a project that has moved must first repair itself."""
    home, kept = _shop_aside
    yield Shop(shutil.copytree(kept, home) / "shop")
    home.rename(tmp_path / "afterwards")


def pytest_collection_finish():
    """By now most modules are loaded, and need not be searched for garbage again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"{item.nodeid} was skipped, and CI runs every test"
    return report


def pytest_make_parametrize_id(val, argname):
    """Every worker must name the tests alike, and gzip and zip put the time into their bytes."""
    return argname if isinstance(val, bytes) else None
