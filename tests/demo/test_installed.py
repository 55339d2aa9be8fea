"""The example's files are package data, which an editable install finds even when a real one would lack them."""

import json
import os
import sys
from pathlib import Path

from demo.running import answer, net_sales, run

from onetruth.config.extras import install_command

CHECKOUT = Path(__file__).parents[2]
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")


def test_an_installed_copy_runs_the_demo_outside_the_checkout_and_without_the_search_extra(tmp_path):
    site = tmp_path / "site"
    run(*PIP, "install", "--no-deps", "--no-compile", "--target", site, CHECKOUT)
    data = {file.relative_to(site).as_posix() for file in (site / "onetruth").rglob("*") if file.is_file()}
    tracked = run("git", "ls-files", "-z", "onetruth", cwd=CHECKOUT / "src").stdout.split("\0")[:-1]
    assert {name for name in data ^ set(tracked) if not name.endswith(".py")} == set(), "git has other data files"
    (site / "sitecustomize.py").write_text("import sys; sys.modules['lancedb'] = None")
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}

    imported = run(sys.executable, "-c", "import onetruth.demo.template as m; print(m.__file__)", **outside)
    assert Path(imported.stdout.strip()).is_relative_to(site)

    result = json.loads(run(site / "bin" / "onetruth", "demo", "--json", **outside).stdout)
    assert (result["status"], result["folder"]) == ("published", str(tmp_path / "onetruth-demo"))
    assert result["rows"] == answer(net_sales())
    assert install_command("search") in result["run"]["warnings"][-1]
    assert "search" not in [each["arguments"][0] for each in result["suggestions"]]
