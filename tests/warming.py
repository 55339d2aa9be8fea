"""Imported once by the process that dbt workers are forked from. It parses dbt's own macros, so that they need not."""

import tempfile
from pathlib import Path

from dbt.cli.main import dbtRunner
from dbt_common.tests import enable_test_caching

import onetruth.dbt.runner  # noqa: F401

enable_test_caching()
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "dbt_project.yml").write_text("name: warming\nprofile: warming\n")
    Path(folder, "profiles.yml").write_text("warming: {target: only, outputs: {only: {type: duckdb}}}")
    quiet = ["--log-level", "none", "--log-level-file", "none", "--no-send-anonymous-usage-stats"]
    assert dbtRunner().invoke(["parse", "--project-dir", folder, "--profiles-dir", folder, *quiet]).success
