import modelled
import pytest


@pytest.fixture
def mine(tmp_path_factory):
    return modelled.built(tmp_path_factory)[0]
