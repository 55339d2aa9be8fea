"""The program as users run it."""

import json
import re
import shlex
import subprocess

import generate
import pytest
from paper import Paper, git
from projects import INSTALLED, Workshop

from onetruth.errors import UsageError


def answer(done):
    return done.returncode, json.loads(done.stdout)


def test_the_readme_takes_an_empty_folder_to_a_release(tmp_path):
    readme = (generate.PAGE.parent.parent / "README.md").read_text()
    script = re.search(r"## Your own data\n.*?```sh\n(.*?)```", readme, re.DOTALL)[1]
    (tmp_path / "orders.csv").write_text("Order ID;Region;Amount\n1;EU;1.234,50\n2;EU;0,25\n3;US;7,00\n")
    shell = f'set -e; onetruth() {{ {shlex.quote(str(INSTALLED))} "$@"; }}\n{script}'
    done = subprocess.run(["bash", "-c", shell], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert re.search(r"EU +1234\.75\b", done.stdout) and "Receipt: release 1" in done.stdout


def test_a_blocked_run_exits_1_with_the_rows_and_who_owns_them(shop):
    shop.deliver("second", [11], "99,1,-5.00,2026-02-01\n")
    done = shop.call("run")
    assert done.returncode == 1
    assert "✗ Release blocked. Readers stay on release 1" in done.stdout
    assert "gold.sales  no_refunds  1 row fails   owner: finance" in done.stdout
    assert re.search(r"99 +-5\.00", shop.call("failures", "gold.sales").stdout)
    assert "blocked" in shop.call("status").stdout


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["nonsense"], 2, "No such command"),
        (["sql"], 2, "Missing argument"),
        (["sql", "from nowhere"], 2, 'no asset "nowhere"'),
        (["sql", "delete from gold.sales"], 1, "one SELECT"),
        (["rollback"], 2, "is the first"),
        (["run", "--vars", "a=1"], 2, "takes a mapping"),
        (["run", "--env", "../x"], 2, "not an environment name"),
        (["withdraw", "77"], 2, "No batch"),
    ],
)
def test_a_failure_is_one_json_object_with_its_exit_code(built_shop, arguments, code, cause):
    returned, body = answer(built_shop.call(*arguments, "--json"))
    assert (returned, cause in body["error"]) == (code, True), body


def test_a_mistake_in_yaml_has_its_line_and_the_nearest_key(project):
    project.write("governance/x.yml", "assets:\n  - name: gold.a\n    ownr: me\n")
    done = project.call("run")
    assert (done.returncode, done.stderr) == (
        2,
        'governance/x.yml:3: unknown key "ownr" in gold.a. Did you mean "owner"?\n',
    )


def test_an_answer_comes_as_json_csv_or_a_table_in_which_text_stays_text(built_shop):
    query = "select '=1+1' as a, '[red]x' || chr(27) as b, -2.50 as c, null as d, '' as e"
    code, body = answer(built_shop.call("sql", "-", "--json", input=query))
    assert (code, body["rows"], body["receipt"]["release"]) == (0, [["=1+1", "[red]x\x1b", "-2.50", None, ""]], 1)
    assert built_shop.call("sql", query, "--format", "csv").stdout == 'a,b,c,d,e\n\'=1+1,[red]x\x1b,-2.50,,""\n'
    assert built_shop.call("sql", query, "--format", "raw-csv").stdout.startswith("a,b,c,d,e\n=1+1,")
    assert "[red]x\\x1b" in built_shop.call("sql", query).stdout


def test_the_listings_print(built_shop):
    for arguments, shown in (("releases", "current"), ("env list", "prod"), ("batches", "first.csv")):
        assert shown in built_shop.call(*arguments.split()).stdout


def test_init_adds_only_what_is_missing(tmp_path):
    project = Workshop.start(tmp_path / "mine")
    before = (project.root / "dbt_project.yml").read_text()
    assert "onetruth.yml" in project.init().created
    assert (project.init().created, (project.root / "dbt_project.yml").read_text()) == ([], before)
    assert project.status().release is None


def test_init_keeps_deliveries_out_of_git_and_renews_the_schemas(project):
    assert project.init().created == [".schemas/", "governance/", "landing/", "onetruth.yml"]
    project.source_add(project.write("landing/a.csv", "x\n1\n"), path="landing/*")
    assert project.status().sources[0].waiting == ["landing/a.csv"]
    contract = (project.root / "governance/sources/files__a.yml").read_text()
    assert contract.startswith("# yaml-language-server: $schema=../../.schemas/governance.json\n")
    git(project.root, "init")
    assert git(project.root, "check-ignore", "landing/a.csv") == "landing/a.csv\n"
    project.write(".schemas/governance.json", "{}")
    assert project.init().updated == [".schemas/"]


def test_init_attaches_a_project_that_dbt_built_on_a_warehouse(tmp_path):
    paper = Paper(tmp_path, "snowflake").model("a", "select 1 as x", {"X": "NUMBER"})
    (tmp_path / "onetruth.yml").unlink()
    started = paper.init()
    assert (started.attached, started.created) == (True, [".schemas/", "governance/", "onetruth.yml"])
    assert paper.trace("gold.a.x")
    with pytest.raises(UsageError, match=r"is a column\. Name its asset, gold\.a, or see: onetruth trace"):
        paper.describe("gold.a.x")


def test_status_tells_of_a_run_that_is_under_way_or_never_ended(shop):
    def die_when_landing(step):
        if step.startswith("Landing"):
            assert shop.status().unended_run.running
            raise KeyboardInterrupt

    shop.deliver("second", [11])
    with pytest.raises(KeyboardInterrupt):
        Workshop(shop.root, progress=die_when_landing).run()
    said = shop.call("status").stdout
    assert "on release 1" in said and "was killed or met an error" in said
    shop.publish()
    assert shop.status().unended_run is None
