"""A run with nothing to do is mostly imports, so it must not gain heavy ones."""

import os

HEAVY = {"duckdb", "pyarrow", "pyiceberg", "sqlglot", "sqlalchemy", "dbt", "numpy", "onetruth.ingest.formats.detection"}


def test_a_run_with_nothing_to_do_loads_no_engine_and_no_reader(shop, request):
    shop.run()  # the copy has moved, which is work
    request.getfixturevalue("cold")
    done = shop.call("run", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Nothing has changed" in done.stdout and "onetruth.pipeline.run" in loaded
    assert not loaded & HEAVY
