"""Who changed a thing, when, and who accepted that: through its renames, and after it has been deleted."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from onetruth.errors import UsageError, suggest
from onetruth.review.past.acceptance import Ancestry
from onetruth.review.past.entries import Difference, Thing, differences
from onetruth.review.past.git import Commit, Repository
from onetruth.review.past.versions import PENDING, Step, Versions
from onetruth.values import Value

Action = Literal["added", "changed", "renamed", "deleted"]


class EntryChange(Value):
    action: Action
    kind: str
    """A governance key such as entities or entities.attributes, dbt for a node's properties, or code for its file."""
    file: str
    differences: tuple[Difference, ...]


class Revision(Value):
    commit: str | None = None
    """None for what has not been committed."""
    author: str | None = None
    at: datetime | None = None
    message: str | None = None
    accepted_by: tuple[str, ...] = ()
    accepted_at: datetime | None = None
    pull_request: int | None = None
    changes: tuple[EntryChange, ...]


class History(Value):
    name: str
    previous_names: tuple[str, ...]
    deleted: bool
    revisions: tuple[Revision, ...]
    """Newest first."""
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class _Rename:
    commit: str
    old: tuple[str, ...]
    new: tuple[str, ...]
    since: set[str]


def history(root: Path, name: str, limit: int | None = None) -> History:
    repository = Repository(root)
    repository.commit_at("HEAD")
    commits = repository.commits()
    ancestry, versions = Ancestry(commits), Versions(root, repository, commits)
    name, names = name.strip().lower(), set[str]()
    related = {name}
    while related != names:
        names, steps = related, list(versions.steps(related))
        renames = [rename for step in steps for rename in _renames(step, names, ancestry)]
        related = names | {each for rename in renames for each in (rename.old[0], rename.new[0])}
        for thing in (thing for step in steps for thing in step.after if not names.isdisjoint(thing.names)):
            related |= thing.earlier_names | {str(thing.entry.get("id", name)).lower()}
    name = _newest_name(name, steps, renames)
    revisions, earlier = [], {}
    for step in steps:
        old, new = (_name_at(name, step.commit, renames, after) for after in (False, True))
        if changes := tuple(_changes(step, old, new)):
            revisions.append(_revision(commits.get(step.commit), changes, ancestry))
            earlier[old] = True
    if not revisions:
        known = (each for step in versions.steps(None) for thing in step.after for each in thing.names)
        problem = f'Nothing named "{name}" has ever been in this project\'s files.{suggest(name, known)}'
        if name.count(".") == 2:
            problem += (
                " A column with no entry takes its tags from upstream. Ask for the history of where they start, "
                f"which this shows: onetruth access --column {name}"
            )
        raise UsageError(problem)
    warnings = [f"{file} was not valid YAML in {commit[:8]}." for commit, file in versions.unreadable.items()]
    warnings += ["This clone is shallow, so older changes are missing: git fetch --unshallow"] * repository.is_shallow
    last = {change.kind: change.action for revision in reversed(revisions) for change in revision.changes}
    return History(
        name=name,
        previous_names=tuple(each for each in earlier if each and each != name),
        deleted=set(last.values()) == {"deleted"},
        revisions=tuple(revisions[:limit]),
        warnings=tuple(warnings),
    )


def _renames(step: Step, names: set[str], ancestry: Ancestry) -> Iterator[_Rename]:
    """The new entry says what it was called. The old name may have had an entry, or only a file."""
    before = [thing for side in step.before for thing in side]
    for new in step.after:
        if names.isdisjoint((*new.names, *new.earlier_names)) and not new.entry.get("id"):
            continue
        if any(old.kind == new.kind and new.names[0] in old.names for old in before):
            continue
        old = next((old.names for old in before if new.continues(old)), None)
        if old is None and new.kind == "assets" and new.earlier_names:
            last = str(new.entry["previous_names"][-1]).lower()
            old = (last, last.rpartition(".")[2])
        if old and old[0] not in new.names and not names.isdisjoint((*old, *new.names)):
            yield _Rename(step.commit, old, new.names, {PENDING} | ancestry.since(step.commit))


def _newest_name(name: str, steps: list[Step], renames: list[_Rename]) -> str:
    """An old name leads to what has the new one, unless something else has taken it since."""
    for rename in reversed(renames):
        later = (step for step in steps if step.commit in rename.since)
        if name in rename.old and not any(name in thing.names for step in later for thing in step.after):
            name = rename.new[0]
    return name


def _name_at(name: str, commit: str, renames: list[_Rename], after: bool) -> str | None:
    for rename in renames:
        if commit in rename.since and (after or commit != rename.commit):
            continue
        if name in rename.new:
            name = rename.old[0]
        elif name in rename.old:
            return None
    return name


def _changes(step: Step, old_name: str | None, new_name: str | None) -> Iterator[EntryChange]:
    def by_kind(things: list[Thing], name: str | None) -> dict[tuple[str, str], Thing]:
        # Each version of a model has a file.
        found = [thing for thing in things if name in thing.names]
        return {(thing.kind, thing.path[1] if _is_version(thing, name) else ""): thing for thing in found}

    parents, after = [by_kind(side, old_name) for side in step.before], by_kind(step.after, new_name)
    for key in {**after, **parents[0]}:
        old, new = parents[0].get(key), after.get(key)
        found = differences(old, new)
        # What a merge takes from one of its sides was changed there.
        for other in parents[1:]:
            own = {each.field for each in differences(other.get(key), new)}
            found = [each for each in found if each.field in own]
        is_renamed = bool(old and new and old.names[0] not in new.names and len(parents) == 1)
        if (thing := new or old) and (found or is_renamed):
            action: Action = "deleted" if not new else "added" if not old else "renamed" if is_renamed else "changed"
            shown = () if thing.kind == "code" else tuple(found)
            yield EntryChange(action=action, kind=thing.kind, file=thing.file, differences=shown)


def _is_version(thing: Thing, name: str | None) -> bool:
    return thing.kind == "code" and thing.names[0] != (name or "").rpartition(".")[2]


def _revision(commit: Commit | None, changes: tuple[EntryChange, ...], ancestry: Ancestry) -> Revision:
    if commit is None:
        return Revision(changes=changes)
    accepted = ancestry.acceptance(commit)
    return Revision(
        commit=commit.id,
        author=commit.author,
        at=commit.written_at,
        message=commit.subject,
        accepted_by=accepted.by,
        accepted_at=accepted.at,
        pull_request=accepted.pull_request,
        changes=changes,
    )
