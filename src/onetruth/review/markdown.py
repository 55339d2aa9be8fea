"""A review as the comment on a pull request."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from onetruth.catalog.impact import Affected
from onetruth.review.markup import code, folded, more, plain, table
from onetruth.review.model import Change, DataDiff, Review, Trial
from onetruth.rules.findings import Finding
from onetruth.rules.wording import listed
from onetruth.words import counted

LIMIT = 60_000
"""GitHub takes 65,536 characters."""
_OPEN_CHANGES = 5


def to_markdown(review: Review) -> str:
    for most in (50, 20, 10, 5, 2, 1):
        text = "\n".join(_comment(review, most)).rstrip() + "\n"
        if len(text.encode()) <= LIMIT:
            break
    return text


def _comment(review: Review, most: int) -> Iterator[str]:
    at = f" at {code(review.commit[:8])}" if review.commit else ""
    yield from (f"## {_verdict(review)}", "", f"Compared with {code(review.base)}{at}.", "")
    yield from (line for warning in review.warnings[:most] for line in (f"> ⚠️ {plain(warning)}", ""))
    yield from _reviewers(review, most)
    if review.breaking:
        yield from ("### Breaking changes", "", *_findings(review.breaking, most))
    yield from _new_findings(review, most)
    yield from _sight(review, most)
    if review.build:
        yield from _build(review.build, most)
    if count := len(review.changes):
        lines = [line for change in review.changes[:most] for line in _change(change, most)] + more(count - most)
        yield from ("### Before and after", "")
        yield from lines if count <= _OPEN_CHANGES else folded(counted(count, "change"), lines)
    yield from _downstream(review, most)


def _verdict(review: Review) -> str:
    counts = {
        "breaking change": sum(finding.blocking for finding in review.breaking),
        "finding": sum(finding.blocking for finding in review.findings),
        "failure": len(review.build.failures) if review.build else 0,
    }
    if review.blocked:
        return f"❌ Blocked by {listed(counted(count, noun) for noun, count in counts.items() if count)}"
    if review.changes or review.sight or review.findings or (review.build and review.build.built):
        return f"✅ Nothing blocks: {counted(len(review.changes), 'change')}, {len(review.downstream):,} downstream"
    return "✅ Nothing in the Catalog changes"


def _reviewers(review: Review, most: int) -> Iterator[str]:
    if not (review.reviewers or review.unowned):
        return
    yield from ("### Reviewers", "")
    for person in review.reviewers[:most]:
        handle = f" ({person.github})" if re.fullmatch(r"@[\w/-]+", person.github or "") else ""
        reasons = "; ".join(person.reasons)
        yield f"- **{plain(person.name)}**{handle}. {plain(reasons[:1].upper() + reasons[1:])}."
    if review.unowned:
        yield f"- Nobody owns {listed(map(code, review.unowned), 6)}."
    yield from ("", *more(len(review.reviewers) - most))


def _new_findings(review: Review, most: int) -> Iterator[str]:
    if not (review.findings or review.mended):
        return
    yield from ("### New findings", "")
    loud = [finding for finding in review.findings if finding.blocking or finding.severity != "advice"]
    yield from _findings(loud, most) if loud else ()
    if advice := [finding for finding in review.findings if not finding.blocking and finding.severity == "advice"]:
        rules = listed(rule for rule, _ in Counter(finding.rule for finding in advice).most_common())
        yield from folded(f"{counted(len(advice), 'piece')} of advice: {rules}", _findings(advice, most))
    if review.mended:
        yield from (f"{'' if review.findings else 'None. '}This mends {counted(review.mended, 'finding')}.", "")


def _findings(findings: Sequence[Finding], most: int) -> list[str]:
    def status(finding: Finding) -> str:
        if finding.waiver and finding.status == "waived":
            return plain(f"waived by {finding.waiver.by} until {finding.waiver.expires}: {finding.waiver.reason}")
        return "❌ blocks" if finding.blocking else "in the baseline" if finding.status != "open" else finding.severity

    rows = ((status(f), code(f.rule), plain(f.message), code(f"{f.file}:{f.line}"), plain(f.remedy)) for f in findings)
    return table(("", "Rule", "Finding", "Where", "Remedy"), rows, most)


def _sight(review: Review, most: int) -> Iterator[str]:
    grouped: dict[tuple[tuple[str, ...], str, str], list[str]] = defaultdict(list)
    for change in review.sight:
        grouped[change.who, change.direction, change.what].append(change.asset)
    rows = (
        (listed(map(code, who), 8), "**gains**" if way == "gains" else way, plain(what), listed(map(code, assets), 8))
        for (who, way, what), assets in grouped.items()
    )
    yield from ("### Who sees what", "", *table(("Who", "", "What", "In"), rows, most)) if grouped else ()


def _change(change: Change, most: int) -> Iterator[str]:
    yield from (f"**{plain(change.kind.capitalize())} {code(change.name)}** is {change.change}.", "")
    if change.differences and change.change != "removed":
        rows = ((plain(found.what), code(found.before), code(found.after)) for found in change.differences)
        yield from table(("", "Before", "After"), rows, most)


def _downstream(review: Review, most: int) -> Iterator[str]:
    if not review.downstream:
        return
    rows = (
        (
            code(found.name),
            _kind(found),
            listed([*(["its rows"] if found.rows else []), *map(code, found.columns)], 8) or f"{found.reach}ly",
            plain(found.owner) or "nobody",
        )
        for found in review.downstream
    )
    yield from ("### Downstream", "", *table(("Name", "Kind", "Affected", "Owner"), rows, most))


def _kind(found: Affected) -> str:
    if found.kind == "exposure" and found.name.startswith("share:"):
        return "share"
    return f"Tier {found.tier}" if found.kind == "asset" else found.kind


def _build(trial: Trial, most: int) -> Iterator[str]:
    yield from ("### Build", "")
    if trial.failures:
        rows = ((code(failure.asset), code(failure.check), failure.message) for failure in trial.failures)
        yield from table(("Asset", "Test", ""), rows, most)
        yield from ("For the rows and the errors: `onetruth run --env dev`.", "")
    else:
        built = f"Built {listed(map(code, trial.built), 10)}" if trial.built else "Nothing had to be built"
        yield from (f"{built}. {counted(trial.tests, 'test')} ran and passed.", "")
    moved = [diff for diff in trial.diffs if not _is_same(diff)]
    if moved:
        yield from table(("Asset", "Rows", "Added", "Removed", "Changed", ""), map(_diff_row, moved), most)
    columns = [
        (code(f"{diff.asset}.{column.name}"), _number(column.changed), code(column.before), code(column.after))
        for diff in moved
        for column in diff.columns
    ]
    if columns:
        yield from table(("Column", "Rows changed", "Total before", "Total after"), columns, most)
    if same := [diff.asset for diff in trial.diffs if _is_same(diff)]:
        yield from (f"The same in every column that both sides have: {listed(map(code, same), 10)}.", "")


def _is_same(diff: DataDiff) -> bool:
    return diff.added == diff.removed == 0 and not (diff.changed or diff.columns)


def _diff_row(diff: DataDiff) -> tuple[str, ...]:
    rows = " → ".join(dict.fromkeys(_number(count) or "none" for count in (diff.rows_before, diff.rows_after)))
    counts = (
        _number(count) + (f" (first: {', '.join(map(code, diff.examples[kind]))})" if kind in diff.examples else "")
        for kind, count in (("added", diff.added), ("removed", diff.removed), ("changed", diff.changed))
    )
    key = f"By {listed(map(code, diff.key))}." if diff.key else ""
    return code(diff.asset), rows, *counts, plain(diff.note) or key


def _number(count: int | None) -> str:
    return "" if count is None else f"{count:,}"
