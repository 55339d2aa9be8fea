"""Changes of meaning, from a form to a branch."""

import pytest
from storefront import Guest, git

BRANCH = "onetruth/by-edda"


@pytest.fixture
def edda(server):
    """With no branch yet. Whatever she does, what is served stays as it was."""
    project = server.project
    main = git(project, "rev-parse", "main")
    yield Guest(server, "edda")
    assert (git(project, "rev-parse", "HEAD"), git(project, "status", "--porcelain")) == (main, "")
    git(project, "update-ref", "-d", f"refs/heads/{BRANCH}")


def differing(project):
    lines = git(project, "diff", "--unified=0", "main", BRANCH, "--", "governance").splitlines()
    return [line for line in lines if line[0] in "+-" and line[:3] not in ("+++", "---")]


def test_one_change_is_reverted_and_its_neighbour_stays(edda, server):
    project = server.project
    edda.do(
        "/define",
        name="person.name",
        text="What we call them.\r\nReviewer: nobody",
        tags="pii_direct",
        old_sensitivity="pii_direct",
    )
    first = git(project, "rev-parse", BRANCH)
    said = edda.do(
        "/define", name="person.email", text="Where we write.", tags="pii_direct", old_sensitivity="pii_direct"
    )
    assert "definition not set Where we write." in said and said.count("Reviewer: sales-ops") == 2
    assert git(project, "log", "-1", "--format=%an", BRANCH) == "edda"
    assert "reverted" in edda.do("/revert", commit=first)
    assert differing(project) == [
        "-      - {name: email, sensitivity: [pii_direct]}",
        "+      - {name: email, sensitivity: [pii_direct], definition: Where we write.}",
    ]
    assert "can be reverted" in edda.refused("/revert", commit=first)


def test_a_new_entry_goes_whole_when_it_is_reverted(edda, server):
    said = edda.do("/classify", column="gold.regions.revenue", tags="confidential", reviewer="finance")
    assert "ana" in said.partition("gains or loses sight")[2]
    tagged = git(server.project, "rev-parse", BRANCH)
    edda.do("/tune", name="select-star", severity="advice", old_severity="advice", old_enabled="True", reviewer="data")
    tuned = git(server.project, "rev-parse", BRANCH)
    assert "enabled: false" in git(server.project, "show", f"{BRANCH}:governance/rules.yml")
    edda.do("/revert", commit=tagged)
    edda.post("/revert", commit=tuned)
    assert differing(server.project) == []


def test_a_wrong_change_is_named_and_commits_nothing(edda, server):
    wrong = {
        "name": "sold_to",
        "new": "yes",
        "from": "order.customer",
        "to": "buyer.customer_id",
        "reviewer": "finance",
    }
    assert 'Did you mean "customer_id"' in edda.refused("/relate", **wrong)
    assert "would change nothing" in edda.refused("/define", name="company.name", text="Same.", old_definition="Same.")
    assert "their own change" in edda.refused("/define", name="company.name", text="New.", reviewer="Edda")
    assert git(server.project, "branch", "--list", BRANCH) == ""


def test_an_approval_passes_its_gate_and_ends_with_new_words(edda, server):
    shown = {"name": "company.name", "text": "What it is called."}
    assert "approved by not set edda" in edda.do("/approve", **shown)
    edda.do("/define", name="company.name", text="Its name.", old_definition=shown["text"])
    assert "approved_by" not in "".join(differing(server.project))
    assert "another definition" in edda.refused("/approve", **shown)
    edda.do(
        "/tune",
        name="needs-steward",
        enabled="yes",
        old_enabled="True",
        severity="error",
        blocks="approve",
        reviewer="data",
    )
    assert "A rule blocks this." in edda.refused("/approve", name="company", text="A legal entity.")


def test_a_branch_that_is_checked_out_is_left_alone(edda, server, tmp_path):
    git(server.project, "worktree", "add", "--quiet", "-b", BRANCH, str(tmp_path / "tree"))
    assert "is checked out" in edda.refused("/define", name="company.name", text="New.")
    git(server.project, "worktree", "remove", str(tmp_path / "tree"))
    assert differing(server.project) == []


def test_a_definition_is_no_template_to_dbt(edda, server):
    said = edda.do("/define", name="buyer", text="{{ nope() }} {% endraw %} {#", reviewer="finance")
    assert "{{ nope() }} {% endraw %} {#" in said and "Nothing blocks" in said


def test_a_proposed_tag_is_accepted_onto_a_branch(server):
    project = server.project
    project.source("crm.leads", {"id": "varchar", "phone": "varchar"}, owner="sales-ops")
    project.write("landing/leads/all.csv", "id,phone\n1,+44 20 7946 0123\n2,+44 20 7946 0456\n")
    project.publish()
    git(project, "add", "--all")
    git(project, "commit", "--quiet", "--message", "Add leads")
    operator = Guest(server)
    said = operator.do("/scan")
    assert "silver.crm__leads.phone looks like phone" in said and "7946" not in said
    assert "accept or decline" in operator.refused("/settle", name="silver.crm__leads.phone", kind="phone")
    said = operator.do("/settle", name="silver.crm__leads.phone", kind="phone", answer="accept")
    assert "Committed" in said and "silver.crm__leads.phone looks like" not in said
    assert "pii_direct" in git(project, "show", "onetruth/operator:governance/crm.leads.yml")
    assert "onetruth/operator" in operator.text("/changes")
    git(project, "merge", "--quiet", "--squash", "onetruth/operator")
    git(project, "commit", "--quiet", "--message", "Tag phones")
    assert "No change waits" in operator.text("/changes")
