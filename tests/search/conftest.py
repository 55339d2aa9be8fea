import pytest
from search.library import Library


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """With its first release. Only read it: `own_library` gives a copy to change."""
    library = Library.stocked(tmp_path_factory.mktemp("library") / "library")
    library.first = library.publish()
    return library


@pytest.fixture
def own_library(library, tmp_path):
    return library.copy(tmp_path / "library")
