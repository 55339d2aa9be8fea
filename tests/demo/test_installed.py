"""The example's files are package data, which an editable install finds even when a real one would lack them."""

import json
import os
import sys
from pathlib import Path

import pytest
from demo.running import answer, net_sales, run

CHECKOUT = Path(__file__).parents[2]
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")


def wheel(folder):
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT)
    return next(folder.glob("onetruth-*.whl"))


def git_url(_):
    """This installs the last commit, not the working tree."""
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("origin", [wheel, git_url])
def test_an_installed_copy_runs_the_demo_outside_the_checkout(origin, tmp_path):
    site = tmp_path / "site"
    run(*PIP, "install", "--no-deps", "--target", site, origin(tmp_path))
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}

    imported = run(sys.executable, "-c", "import onetruth.demo.template as m; print(m.__file__)", **outside)
    assert Path(imported.stdout.strip()).is_relative_to(site)

    result = json.loads(run(site / "bin" / "onetruth", "demo", "--json", **outside).stdout)
    assert (result["status"], result["folder"]) == ("published", str(tmp_path / "onetruth-demo"))
    assert result["rows"] == answer(net_sales())
