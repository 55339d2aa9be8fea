import os

import pytest
from monitor.servers import serving
from remote.servers import KEY, SECRET, Site, seaweedfs


@pytest.fixture(scope="module", autouse=True)
def _only_our_own_servers():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        files = dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "NETRC"), os.devnull)
        own = {"AWS_EC2_METADATA_DISABLED": "true", "no_proxy": "127.0.0.1", "LAKE_KEY": KEY, "LAKE_SECRET": SECRET}
        for name, value in (files | own).items():
            patch.setenv(name, value)
        patch.setattr("onetruth.ingest.live.reaching._FIRST_PAUSE", 0)
        yield


@pytest.fixture(scope="module")
def s3(_only_our_own_servers):
    with seaweedfs() as client:
        yield client


@pytest.fixture
def site():
    with serving(Site()) as server:
        yield server
