"""When a branch starts again from what is served, which must never cost a commit."""

import pytest
from projects import Workshop
from storefront import git

from onetruth.errors import UsageError
from onetruth.review.proposing.amendments import Amendment
from onetruth.review.proposing.branches import advance, message_for, open_branches, read_branch, served_commit

BRANCH = "onetruth/by-edda"
FILE = "analytics/governance/a.yml"
SITES = message_for(Amendment(title="Define it", path=("entities", "a"), after={}), "finance")


def lines(first="one", last="nine"):
    return "\n".join((first, *"2345678", last, ""))


def commit(repository, branch, files, message="Change it"):
    git(repository, "switch", "--quiet", branch)
    for name, text in files.items():
        repository.write(name, text)
    git(repository, "add", "--all")
    git(repository, "commit", "--quiet", "--message", message)
    git(repository, "switch", "--quiet", "main")


def waiting(repository):
    root = repository.root / "analytics"
    return len(read_branch(root, BRANCH, served_commit(root)).commits)


@pytest.fixture
def repository(tmp_path):
    made = Workshop(tmp_path)
    made.write(FILE, lines())
    git(made, "init", "--quiet", "--initial-branch", "main")
    git(made, "add", "--all")
    git(made, "commit", "--quiet", "--message", "Start")
    git(made, "branch", BRANCH)
    commit(made, BRANCH, {FILE: lines("first")}, SITES)
    return made


def test_a_squashed_branch_is_done_though_its_file_changed_before_and_after(repository):
    commit(repository, "main", {FILE: lines(last="last")})
    assert waiting(repository) == 1
    commit(repository, "main", {FILE: lines("first", "last")})
    assert waiting(repository) == 0
    commit(repository, "main", {FILE: lines("reworded", "last")})
    assert waiting(repository) == 0


def test_a_commit_outside_the_project_keeps_its_branch(repository):
    commit(repository, BRANCH, {"service/app.py": "work"})
    commit(repository, "main", {FILE: lines("first")})
    assert waiting(repository) == 2


def test_a_branch_with_every_change_reverted_follows_what_is_served(repository):
    commit(repository, BRANCH, {FILE: lines()}, SITES)
    assert waiting(repository) == 2
    commit(repository, "main", {"other.txt": "later"})
    assert waiting(repository) == 0


def test_a_branch_with_no_shared_commit_is_not_overwritten(repository):
    alone = git(repository, "commit-tree", "-m", "As in a shallow clone", "main^{tree}")
    git(repository, "update-ref", "refs/heads/main", alone)
    with pytest.raises(UsageError, match="shares no commit"):
        waiting(repository)
    assert open_branches(repository.root) == []


def test_a_branch_that_moved_meanwhile_is_left(repository):
    main = served_commit(repository.root)
    with pytest.raises(UsageError, match="changed meanwhile"):
        advance(repository.root, BRANCH, main, main)
    assert waiting(repository) == 1
