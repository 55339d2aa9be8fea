import shutil

import pytest
from demo.running import onetruth


@pytest.fixture(scope="session")
def first_demo(tmp_path_factory):
    """Where `onetruth demo` was run once, with no arguments, and what it printed. Tests only read it."""
    place = tmp_path_factory.mktemp("demo")
    return place, onetruth("demo", cwd=place).stdout


@pytest.fixture(scope="session")
def example(first_demo):
    return first_demo[0] / "onetruth-demo"


@pytest.fixture
def own_example(example, tmp_path):
    """A published example that a test may change."""
    return shutil.copytree(example, tmp_path / "my example")
