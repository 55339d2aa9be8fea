"""A steward's pages: the match queue, golden records, past decisions, and proposed tags."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from onetruth.classify.proposing import Proposal
from onetruth.config.masters import PARTS, Master
from onetruth.engines.duckdb.showing import golden_records
from onetruth.errors import Refusal, UsageError
from onetruth.project.classifying import Classification
from onetruth.review.proposing.branches import branch_of, read_branch, served_commit
from onetruth.server.site.saved import Saved, save, saved
from onetruth.server.site.viewer import Viewer
from onetruth.server.site.visit import Done, Page, Visit, whole_number

_SCAN = "classify"


def queue(visit: Visit) -> Page:
    def values() -> dict[str, Any]:
        merged, number, project = bool(visit.one("merged")), visit.number("pair"), visit.viewer.project
        found = project.steward_list(merged=merged, limit=number)
        mine = (each for each in project.steward_log().decisions if each.author == visit.viewer.name)
        last = next((each for each in mine if not (each.undoes or each.undone_by)), None)
        pair = found.pairs[-1] if found.pairs else None
        return {"pair": pair, "number": len(found.pairs), "total": found.total, "merged": merged, "last": last}

    return _page(visit, "queue", "Match queue", values)


def golden(visit: Visit) -> Page:
    def values() -> dict[str, Any]:
        viewer, wanted = visit.viewer, visit.subject or visit.one("id")
        if wanted:
            return {"record": viewer.project.steward_show(wanted), "tables": [], "words": ""}
        masters, words = viewer.policy.decisions.masters, visit.one("q")
        built = [each for each in masters if each.asset() in viewer.catalog.assets]
        tables = [
            (each.entity, viewer.project.sql(golden_records(each.asset(), _shown(viewer, each), words)))
            for each in built
        ]
        return {"record": None, "tables": tables, "words": words}

    return _page(visit, "golden", visit.subject or "Golden records", values)


def decisions(visit: Visit) -> Page:
    return _page(visit, "decisions", "Decisions", lambda: {"made": visit.viewer.project.steward_log().decisions})


def tags(visit: Visit) -> Page:
    viewer = visit.viewer
    viewer.require_duty("steward")
    last = saved(viewer, _SCAN, Saved[Classification])
    values = {"tab": "tags", "problem": None, "last": last, "proposals": open_proposals(viewer)}
    is_outdated = bool(last and last.stamp != viewer.stamp)
    return Page("stewarding/tags", "Proposed tags", {**values, "is_outdated": is_outdated})


def open_proposals(viewer: Viewer) -> list[Proposal]:
    """Evidence counts the values of a column, so it is for those who could."""
    last = saved(viewer, _SCAN, Saved[Classification])
    known = [each for each in (last.answer.proposals if last else ()) if each.asset in viewer.catalog.assets]
    settled = _on_their_branch(viewer) if known else set()
    found = (each for each in known if settled.isdisjoint(titles_of(each)))
    return [each if _could_count(viewer, each) else each.model_copy(update={"evidence": ()}) for each in found]


def titles_of(proposal: Proposal) -> tuple[str, str]:
    """Of the commits that accept and decline it."""
    return f"Tag {proposal.name} as {proposal.kind}", f"Decline {proposal.kind} for {proposal.name}"


def scan(visit: Visit) -> Done:
    viewer = visit.viewer
    viewer.require_duty("steward")
    if viewer.has_rows:
        viewer.require_rows()
    save(viewer, _SCAN, viewer.stamp, viewer.project.classify(artifacts=viewer.artifacts))
    return Done(visit.link("tags"), "Scanned.")


def decide(visit: Visit) -> Done:
    viewer, answer = visit.viewer, visit.one("answer")
    _require_steward(viewer)
    project, subject = viewer.project, visit.one("subject")
    if answer in ("accept", "reject"):
        (project.steward_accept if answer == "accept" else project.steward_reject)(subject, by=viewer.name)
        address = visit.link("matches", merged=visit.one("merged"), pair=visit.one("pair"))
    elif answer == "merge":
        project.steward_merge([subject, visit.one("other")], by=viewer.name)
        address = visit.link("decisions")
    elif answer == "split":
        project.steward_split(subject, by=viewer.name)
        address = visit.link("decisions")
    else:
        raise UsageError("The answer must be accept, reject, merge or split.")
    said = "the same" if answer in ("accept", "merge") else "different"
    return Done(address, f"Recorded as {said}. It takes effect with the next run.")


def undo(visit: Visit) -> Done:
    _require_steward(visit.viewer)
    number = whole_number(visit.one("decision"))
    visit.viewer.project.steward_undo(number, by=visit.viewer.name)
    address = visit.link("matches", merged=visit.one("merged")) if visit.one("queue") else visit.link("decisions")
    return Done(address, f"Decision {number} is undone.")


def _page(visit: Visit, tab: str, title: str, values: Callable[[], dict[str, Any]]) -> Page:
    visit.viewer.require_duty("steward")
    try:
        _require_steward(visit.viewer)
        found = {"problem": None, **values()}
    except (Refusal, UsageError) as error:
        found = {"problem": str(error)}
    return Page(f"stewarding/{tab}", title, {"tab": tab, **found})


def _require_steward(viewer: Viewer) -> None:
    """Nobody can judge records that they see only in part."""
    viewer.require_duty("steward")
    viewer.require_rows()
    tables = (master.asset(part) for master in viewer.policy.decisions.masters for part in ("", *PARTS))
    for name in (name for name in tables if name in viewer.policy.catalog.assets):
        if (sight := viewer.sight(name)).denied or sight.filters or sight.hidden:
            raise Refusal(f"A steward must be able to read all of {name}, with no mask and no row policy.")


def _on_their_branch(viewer: Viewer) -> set[str]:
    with suppress(UsageError):  # not in git
        branch = read_branch(viewer.served.root, branch_of(viewer.user), served_commit(viewer.served.root))
        return {
            each.amendment.title for each in branch.commits if each.amendment and each.commit not in branch.reverted
        }
    return set()


def _shown(viewer: Viewer, master: Master) -> list[str]:
    there = {column.name for column in viewer.catalog.assets[master.asset()].columns}
    return [name for name in ("golden_id", *master.attributes, "record_count") if name in there]


def _could_count(viewer: Viewer, proposal: Proposal) -> bool:
    sight = viewer.sight(proposal.asset)
    return not (sight.denied or sight.filters or proposal.column in sight.hidden)
