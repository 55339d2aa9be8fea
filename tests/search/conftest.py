import pytest
from search.archive import Archive


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    """With its first release. Only read it: `own_archive` gives a copy to change."""
    archive = Archive.stocked(tmp_path_factory.mktemp("archive") / "archive")
    archive.first = archive.publish()
    return archive


@pytest.fixture
def own_archive(archive, tmp_path):
    return archive.copy(tmp_path / "archive")
