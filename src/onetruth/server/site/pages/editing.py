"""The forms that change meaning. Each makes one commit on its author's branch."""

from typing import Any

from onetruth.catalog.describe_meaning import AttributeDescription, EntityDescription, describe_any
from onetruth.config.editing import Edit
from onetruth.errors import UsageError
from onetruth.project.classifying import accepted_fields
from onetruth.review.proposing.amendments import Amendment, column_path
from onetruth.review.proposing.proposing import Change, propose
from onetruth.server.site.pages.changes import author_of, committed, trying
from onetruth.server.site.pages.stewarding import open_proposals, titles_of
from onetruth.server.site.viewer import EVERYTHING
from onetruth.server.site.visit import Done, Visit


def define(visit: Visit) -> Done:
    """An approval is of particular words, so new ones end it."""
    name, path, key = _meaning(visit)

    def change(edit: Edit) -> Amendment:
        fields = _changed(visit, {key: visit.one("text") or None, "sensitivity": visit.all("tags") or None})
        fields |= {"approved_by": None} if key in fields else {}
        return Amendment(title=f"Define {name}", path=_written(edit, path), after=fields)

    return _propose(visit, change)


def approve(visit: Visit) -> Done:
    name, path, key = _meaning(visit)

    def change(edit: Edit) -> Amendment:
        if (text := ((edit.find(*_written(edit, path)) or {}).get(key) or "").strip()) != visit.one("text"):
            raise UsageError(f"Your branch has another definition of {name} than the one in the form: “{text}”")
        fields, title = {"approved_by": visit.viewer.name}, f"Approve the definition of {name}"
        return Amendment(title=title, path=path, after=fields, gate="approve", subjects=(name,))

    return _propose(visit, change)


def classify(visit: Visit) -> Done:
    visit.viewer.require_duty("edit")
    asset, column = visit.viewer.column(visit.one("column"))
    name, attribute = f"{asset.name}.{column.name}", visit.one("attribute")
    fields = _changed(visit, {"attribute": attribute or None, "sensitivity": visit.all("tags") or None})

    def change(edit: Edit) -> Amendment:
        path, title = column_path(edit, asset, column.name), f"Classify {name}"
        if fields.get("attribute"):
            return Amendment(title=title, path=path, after=fields, gate="accept", subjects=(name, attribute))
        return Amendment(title=title, path=path, after=fields)

    return _propose(visit, change)


def settle(visit: Visit) -> Done:
    viewer, wanted = visit.viewer, (visit.one("name"), visit.one("kind"))
    viewer.require_duty("steward")
    if visit.one("answer") not in ("accept", "decline"):
        raise UsageError("The answer must be accept or decline.")
    if (proposal := next((each for each in open_proposals(viewer) if (each.name, each.kind) == wanted), None)) is None:
        raise UsageError("That is not proposed any more, or your branch has settled it.")

    def accepting(edit: Edit) -> Amendment:
        path = column_path(edit, viewer.asset(proposal.asset), proposal.column)
        fields = accepted_fields(edit.find(*path) or {}, viewer.policy.decisions, proposal)
        subjects, title = (proposal.name, proposal.attribute or ""), titles_of(proposal)[0]
        return Amendment(
            title=title, path=path, after=fields, gate="accept" if proposal.attribute else None, subjects=subjects
        )

    def declining(edit: Edit) -> Amendment:
        kinds = [*(edit.find("declined", proposal.name) or {}).get("kinds", ()), proposal.kind]
        fields = {"kinds": list(dict.fromkeys(kinds)), "by": viewer.name}
        return Amendment(title=titles_of(proposal)[1], path=("declined", proposal.name), after=fields)

    done = _propose(visit, accepting if visit.one("answer") == "accept" else declining)
    return Done(visit.link("tags"), done.message)


def relate(visit: Visit) -> Done:
    visit.viewer.require_duty("edit")
    name = visit.one("name")
    fields: dict[str, Any] = {key: visit.one(key) or None for key in ("type", "cardinality", "inverse", "description")}
    for key in ("from", "to"):
        ends = [each.strip() for each in visit.one(key).split(",") if each.strip()]
        fields[key] = ends[0] if len(ends) == 1 else ends or None

    def change(edit: Edit) -> Amendment:
        path = ("relationships", name)
        if visit.one("remove"):
            return Amendment(title=f"Remove the relationship {name}", path=path, after=None)
        if not visit.one("new"):
            return Amendment(
                title=f"Change the relationship {name}", path=_written(edit, path), after=_changed(visit, fields)
            )
        if edit.find(*path):
            raise UsageError(f"There is a relationship named {name} already.")
        beside = next((edit.file_of("relationships", each["name"]) for each in edit.entries("relationships")), None)
        return Amendment(title=f"Add the relationship {name}", path=path, after=fields, file=beside)

    return _propose(visit, change)


def tune(visit: Visit) -> Done:
    visit.viewer.require_duty("edit")
    visit.viewer.require(EVERYTHING)
    name = visit.one("name")
    given = {"enabled": bool(visit.one("enabled")), "severity": visit.one("severity"), "blocks": visit.all("blocks")}
    fields = _changed(visit, given)
    return _propose(visit, lambda _: Amendment(title=f"Tune the rule {name}", path=("rules", name), after=fields))


def _propose(visit: Visit, change: Change) -> Done:
    author = author_of(visit.viewer)
    with trying(visit.viewer):
        return committed(visit, author, *propose(author, change, visit.one("reviewer")))


def _meaning(visit: Visit) -> tuple[str, tuple[str, ...], str]:
    """The entity or attribute that the form is about, where it is written, and the key of its definition."""
    visit.viewer.require_duty("edit")
    found = describe_any(visit.viewer.catalog, visit.one("name"))
    if isinstance(found, EntityDescription):
        return found.name, ("entities", found.name), "description"
    if isinstance(found, AttributeDescription):
        entity, _, attribute = (found.inherited_from or found.name).partition(".")
        return f"{entity}.{attribute}", ("entities", entity, "attributes", attribute), "definition"
    raise UsageError(f"{found.name} is neither an entity nor an attribute.")


def _written(edit: Edit, path: tuple[str, ...]) -> tuple[str, ...]:
    if edit.find(*path) is None:
        raise UsageError(f"{path[-1]} is not in the committed files of your branch, so it cannot be changed there.")
    return path


def _changed(visit: Visit, fields: dict[str, Any]) -> dict[str, Any]:
    """A form shows what is served. What was left as it stood must not undo an earlier change on the branch."""

    def as_text(value: Any) -> str:
        return ", ".join(sorted(value)) if isinstance(value, list) else str(value or "")

    def shown(key: str) -> str:
        values = visit.all(f"old_{key}")
        return as_text(values) if isinstance(fields[key], list) else ", ".join(values).replace("\r\n", "\n")

    if not (found := {key: value for key, value in fields.items() if as_text(value) != shown(key)}):
        raise UsageError("That would change nothing.")
    return found
