"""Who accepted a commit, as far as git records that."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from onetruth.review.past.git import Commit

# A host commits under its own name for whoever pressed the button.
_HOSTS = re.compile(r"<noreply@[\w.]+>$")
_REQUEST = re.compile(r"^Merge pull request #(\d+)|\(#(\d+)\)$")


@dataclass(frozen=True)
class Acceptance:
    by: tuple[str, ...]
    at: datetime | None
    pull_request: int | None


class Ancestry:
    def __init__(self, commits: Mapping[str, Commit]) -> None:
        """`commits` has children before their parents, and HEAD first."""
        self._commits = commits
        line: list[Commit] = []
        current = next(iter(commits.values()), None)
        while current:
            line.append(current)
            current = commits.get(current.parents[0]) if current.parents else None
        self._merged_by: dict[str, Commit | None] = {}
        for commit in reversed(line):
            self._place(commit, None)

    def _place(self, start: Commit, merge: Commit | None) -> None:
        waiting = [(start, merge)]
        while waiting:
            commit, merge = waiting.pop()
            if commit.id in self._merged_by:
                continue
            self._merged_by[commit.id] = merge
            parents = [self._commits[key] for key in commit.parents if key in self._commits]
            # A branch that merges the main line into itself accepts nothing, so a pull request's own merge counts.
            inner = commit if merge is None or _REQUEST.search(commit.subject) else merge
            waiting += [*((parent, inner) for parent in parents[1:]), *((parent, merge) for parent in parents[:1])]

    def acceptance(self, commit: Commit) -> Acceptance:
        merge = self._merged_by.get(commit.id)
        last = merge or commit
        by = (*commit.approvers, *(merge.approvers if merge else ()))
        if not by and merge:
            by = (merge.author,)
        elif not by and commit.committer != commit.author and not _HOSTS.search(commit.committer):
            by = (commit.committer,)
        request = _REQUEST.search(commit.subject) or _REQUEST.search(last.subject)
        number = int(request[1] or request[2]) if request else None
        return Acceptance(tuple(dict.fromkeys(by)), last.committed_at if by or number else None, number)

    def since(self, key: str) -> set[str]:
        """A commit, and every one that came of it."""
        reached = {key}
        for commit in reversed(list(self._commits.values())):
            if not reached.isdisjoint(commit.parents):
                reached.add(commit.id)
        return reached
