import pytest
from tracked import Tracked


@pytest.fixture
def tracked(tmp_path):
    """In a folder of its repository, which is the harder case."""
    return Tracked.start(tmp_path / "data" / "my project", top=tmp_path)
