"""A pytest plugin that says which worker runs which tests, and when."""

import pytest
from xdist.scheduler import LoadScopeScheduling

# So that no worker is left alone with one of them at the end.
_SLOWEST = ("storage", "erasure", "demo", "site", "build", "mastering", "pipeline", "watch", "search", "live", "agents")
_WITH = {"graph": "ontology", "artifacts": "catalog", "cataloging": "catalog"}


def _folder(nodeid):
    folder = nodeid.partition("::")[0].removeprefix("tests/").partition("/")[0]
    return _WITH.get(folder, folder)


class _ByFolder(LoadScopeScheduling):
    """One worker takes a whole folder, and so builds its shared projects once."""

    def _split_scope(self, nodeid):
        return _folder(nodeid)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    config.option.loadscopereorder = False
    return _ByFolder(config, log)


def pytest_collection_modifyitems(items):
    ranks = {folder: rank for rank, folder in enumerate(_SLOWEST)}
    items.sort(key=lambda item: ranks.get(_folder(item.nodeid), len(ranks)))
