"""What a change reaches, which findings it brings, and who must look at it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from onetruth.catalog.impact import Affected, impact_of
from onetruth.catalog.model import Asset
from onetruth.review.changes import asset_pairs, chooses_other_rows, quarantines_other_rows
from onetruth.review.model import Change, Review, Reviewer
from onetruth.rules.book import Rule
from onetruth.rules.evidence import Evidence
from onetruth.rules.findings import Finding, find
from onetruth.rules.pairing import paired
from onetruth.rules.subjects import known_causes, subjects_of
from onetruth.rules.wording import listed

Start = tuple[str, str | None]


def downstream(base: Evidence, head: Evidence, changes: Sequence[Change]) -> tuple[Affected, ...]:
    """What is removed is followed through the base, since the head no longer knows who read it."""
    read_anew = {change.name for change in changes if change.kind == "source"}
    altered: list[Start] = []
    removed: list[Start] = []
    for old, new in asset_pairs(base, head):
        if old and not new:
            removed.append((old.name, None))
        elif old and new and (new.source in read_anew or _keeps_other_rows(base, head, old, new)):
            altered.append((new.name, None))
        for was, now in paired(old.columns, new.columns) if old and new else ():
            if old and was and not now:
                removed.append((old.name, was.name))
            elif new and was and now and (was.fingerprint, was.type) != (now.fingerprint, now.type):
                altered.append((new.name, now.name))
        if old and new:
            before, after = base.promised(old), head.promised(new)
            names = (column.name for column in old.columns if after and column.name.lower() in before)
            removed += [(old.name, name) for name in names if before[name.lower()] != after.get(name.lower())]
    reached = [*impact_of(head.catalog, altered), *impact_of(base.catalog, removed)]
    redefined = {c.name for c in changes if c.kind == "metric" and c.change != "added" and _moves_numbers(c)}
    reached += [
        Affected(name=exposure.name, kind="exposure", reach="direct", owner=exposure.owner, file=exposure.file)
        for exposure in (*head.catalog.exposures, *base.catalog.exposures)
        if redefined.intersection(exposure.metrics)
    ]
    gone = {(change.kind, change.name) for change in changes if change.change == "removed"}
    return tuple(found for found in _merged(reached) if (found.kind, found.name) not in gone)


def _keeps_other_rows(base: Evidence, head: Evidence, old: Asset, new: Asset) -> bool:
    return chooses_other_rows(base, head, old, new) or quarantines_other_rows(old, new)


def _moves_numbers(change: Change) -> bool:
    return any(difference.what in ("definition", "dimensions", "reads") for difference in change.differences)


def _merged(reached: Iterable[Affected]) -> list[Affected]:
    merged: dict[tuple[str, str], Affected] = {}
    for found in reached:
        held = merged.setdefault((found.kind, found.name), found)
        both = {"columns": tuple(dict.fromkeys((*held.columns, *found.columns))), "rows": held.rows or found.rows}
        merged[found.kind, found.name] = held.model_copy(update=both | {"reach": min(held.reach, found.reach)})
    return sorted(merged.values(), key=lambda found: (found.kind == "asset", found.tier or 0, found.kind, found.name))


def new_findings(head: Evidence, before: Sequence[Finding], after: Sequence[Finding]) -> tuple[list[Finding], int]:
    """With how many of those before are gone."""
    known: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in before:
        known[finding.rule, finding.subject].append(finding)
    subjects, new, still = subjects_of(head), [], set()
    for finding in after:
        keys = [(finding.rule, name) for name in (finding.subject, *subjects[finding.subject].other_names)]
        earlier = [other for key in keys for other in known.get(key, ())]
        still.update(keys)
        causes = {cause for other in earlier for cause in other.causes}
        # One that this change waives or records is news too, or the gate could be opened unseen.
        same_effect = any(other.blocking == finding.blocking for other in earlier)
        if not (same_effect and known_causes(finding.causes, causes, subjects) == {*finding.causes}):
            new.append(finding)
    return new, sum(len(findings) for key, findings in known.items() if key not in still)


def with_those_tuned_away(
    head: Evidence,
    before: Mapping[str, Rule],
    after: Mapping[str, Rule],
    findings: Sequence[Finding],
    earlier: Sequence[Finding],
) -> list[Finding]:
    """A change that turns a shipped rule off cannot hide what it does against that rule."""
    altered = [rule for name, rule in before.items() if rule.origin != "project" and rule != after[name]]
    told = {(finding.rule, finding.subject) for finding in (*findings, *earlier)}
    words = "It passes only because this change alters the rule."
    return [
        *findings,
        *(
            finding.model_copy(update={"blocking": False, "blocks": (), "message": f"{finding.message} {words}"})
            for finding in find(head, (rule for rule in altered if rule.blocks))
            if finding.blocks and (finding.rule, finding.subject) not in told
        ),
    ]


def held_up(base: Evidence, head: Evidence, findings: Sequence[Finding]) -> list[Finding]:
    """The findings that stop what the change itself does: approve a definition, or map a column to an attribute."""
    before, columns = subjects_of(base), base.catalog.columns_by_id()
    done: set[tuple[str, str]] = set()
    for name, subject in subjects_of(head).items():
        approver = getattr(subject.thing, "approved_by", None)
        if approver and (name not in before or getattr(before[name].thing, "approved_by", None) != approver):
            done.add(("approve", name))
    for key, column in head.catalog.columns_by_id().items():
        if column.attribute and (key not in columns or columns[key].attribute != column.attribute):
            done |= {("accept", key[0]), ("accept", f"attribute:{column.attribute}")}
    stopping = (f for f in findings if any((action, f.subject) in done for action in f.blocks))
    return [finding.model_copy(update={"blocking": True}) for finding in stopping]


def reviewers(base: Evidence, head: Evidence, review: Review) -> tuple[Reviewer, ...]:
    owned: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for person, why, name in _concerns(base, head, review):
        if person:
            owned[person][why][name] = None
    # The base has the last word, so that a change cannot send its own review to someone else.
    handles = {o.name.lower(): o.github for side in (head, base) for o in side.governance.decisions.owners if o.github}
    return tuple(
        Reviewer(
            name=person,
            github=handles.get(person.lower()),
            reasons=tuple(f"{why}: {listed(names, 4)}" for why, names in reasons.items()),
        )
        for person, reasons in sorted(owned.items())
    )


def _concerns(base: Evidence, head: Evidence, review: Review) -> Iterator[tuple[str | None, str, str]]:
    yield from ((person, "changed", change.name) for change in review.changes for person in change.owners)
    for found in review.downstream:
        if review.breaking or found.kind != "asset" or found.tier == 1:
            yield found.owner, "downstream", found.name
    for gain in (change for change in review.sight if change.direction == "gains"):
        if asset := base.catalog.assets.get(gain.asset):
            yield from ((person, "opened to others", asset.name) for person in (asset.owner, asset.steward))
    for finding in (*review.breaking, *review.findings):
        if not finding.blocks and finding.severity == "error":
            yield finding.owner, "let through", finding.subject
