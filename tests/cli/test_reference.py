"""The commands, their help, their Python methods and their page agree."""

import re
import subprocess
import sys

import generate
import pytest

from onetruth import Project

COMMANDS = dict(generate.commands())
ROOT = generate.PAGE.parent.parent


def test_the_page_of_commands_is_up_to_date():
    assert generate.PAGE.read_text(encoding="utf-8") == generate.page(), "Run: make docs"


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_an_example_json_and_a_method(name):
    command = COMMANDS[name]
    assert f"Example: {name}" in command.help
    assert all(parameter.help for parameter in command.params)
    assert any("--json" in parameter.opts for parameter in command.params)
    assert callable(getattr(Project, "_".join(name.split()[1:])))


def test_the_readme_lists_every_page_and_every_link_leads_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = {
        page: {(page.parent / link).resolve() for link in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text())}
        for page in pages
    }
    assert set(pages[1:]) - links[pages[0]] == set()
    assert [link for found in links.values() for link in found if not link.exists()] == []


def test_help_lists_every_command_under_what_it_is_for():
    said = subprocess.getoutput(subprocess.list2cmdline([sys.executable, "-m", "onetruth", "--help"]))
    assert "Other:" not in said
    assert set(re.findall(r"^  ([a-z]+)  ", said.partition("Start:")[2], re.MULTILINE)) == {
        n.split()[1] for n in COMMANDS
    }


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "onetruth", "--help"]
    loaded = {
        line.split("|")[-1].strip() for line in subprocess.getoutput(subprocess.list2cmdline(command)).splitlines()
    }
    assert "typer" in loaded
    assert loaded.isdisjoint({"duckdb", "pydantic", "sqlalchemy", "sqlglot", "dbt", "pyiceberg", "pyarrow"})
