"""The branches that the site has made, with before and after, their gates, and their reviewers."""

from collections.abc import Iterator
from contextlib import contextmanager

from onetruth.errors import Refusal, UsageError
from onetruth.review.model import Review
from onetruth.review.proposing import proposing
from onetruth.review.proposing.branches import Branch, branch_of, open_branches, served_commit
from onetruth.review.proposing.proposing import Author
from onetruth.server.replies import Declined
from onetruth.server.site.saved import Saved, save, saved
from onetruth.server.site.viewer import EVERYTHING, Viewer
from onetruth.server.site.visit import Done, Page, Visit
from onetruth.server.site.withholding import told_refusal, told_review
from onetruth.values import digest


def changes(visit: Visit) -> Page:
    viewer, own = visit.viewer, branch_of(visit.viewer.user)
    try:
        every, problem = _branches(viewer), None
    except UsageError as error:
        every, problem = [], str(error)
    if not visit.subject:
        return Page("changes", "Changes", {"branches": every, "problem": problem, "own": own})
    branch = _named(every, visit.subject)
    last = saved(viewer, _saved_as(branch.name), Saved[Review])
    review = told_review(viewer, last.answer) if last and last.stamp == branch.tip else None
    values = {"branch": branch, "is_own": branch.name == own, "review": review, "sees_all": viewer.reads(EVERYTHING)}
    return Page("branch", branch.name, values | {"is_behind": branch.base != served_commit(viewer.served.root)})


def revert(visit: Visit) -> Done:
    viewer = visit.viewer
    if not viewer.may("steward"):
        viewer.require_duty("edit")
    author = author_of(viewer)
    with trying(viewer):
        return committed(visit, author, *proposing.revert(author, visit.one("commit")))


def judge(visit: Visit) -> Done:
    viewer = visit.viewer
    branch = _named(_branches(viewer), visit.one("branch"))
    with trying(viewer):
        review = proposing.reviewed(viewer.served.root, viewer.artifacts, branch)
    save(viewer, _saved_as(branch.name), branch.tip, review)
    return Done(visit.link("changes", branch.name), "The gates were checked.")


@contextmanager
def trying(viewer: Viewer) -> Iterator[None]:
    try:
        yield
    except (Refusal, UsageError) as error:
        raise Declined(403 if isinstance(error, Refusal) else 400, told_refusal(viewer, str(error))) from None


def author_of(viewer: Viewer) -> Author:
    return Author(viewer.served.root, viewer.artifacts, viewer.name, branch_of(viewer.user))


def committed(visit: Visit, author: Author, commit: str, review: Review) -> Done:
    save(visit.viewer, _saved_as(author.branch), commit, review)
    message = f"Committed to {author.branch}. It takes effect once that is merged and published."
    return Done(visit.link("changes", author.branch), message)


def _branches(viewer: Viewer) -> list[Branch]:
    """Someone else's branch may be about anything in the project."""
    found = open_branches(viewer.served.root)
    return found if viewer.reads(EVERYTHING) else [each for each in found if each.name == branch_of(viewer.user)]


def _named(branches: list[Branch], name: str) -> Branch:
    if branch := next((each for each in branches if each.name == name), None):
        return branch
    raise Declined(404, f"The branch {name} has been merged or deleted, or is not yours to see.")


def _saved_as(branch: str) -> str:
    return f"review-{digest(branch)}"
