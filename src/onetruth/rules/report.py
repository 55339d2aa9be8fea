"""What `check` answers."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from onetruth.config.rules import Action
from onetruth.errors import UsageError, suggest
from onetruth.rules.baseline import FILE, Baseline, gathered, read_baseline
from onetruth.rules.book import Rule, rule_book
from onetruth.rules.checks.listing import BREAKING
from onetruth.rules.evidence import Evidence
from onetruth.rules.findings import Finding, find
from onetruth.rules.subjects import known_causes, package_of, subjects_of
from onetruth.values import Value
from onetruth.words import counted


class Fix(Value):
    rule: str
    subject: str | None
    file: str
    change: str


class Report(Value):
    action: Action
    blocked: bool
    assets: int
    rules: dict[str, str]
    """The criteria of each rule that was applied."""
    findings: tuple[Finding, ...]
    fixes: tuple[Fix, ...] | None = None
    """What `--fix` changed."""
    recorded: int | None = None
    """How many findings `--baseline` recorded."""
    warnings: tuple[str, ...]


def chosen_rules(evidence: Evidence, names: Collection[str]) -> list[Rule]:
    rules = rule_book(evidence.governance)
    for name in names:
        if name.lower() not in rules:
            raise UsageError(f'No rule is named "{name}".{suggest(name, rules) or " See them with: onetruth rules"}')
        if not rules[name.lower()].enabled:
            raise UsageError(f'The rule "{name}" is turned off in {evidence.governance.file_of("rules", name)}.')
    return [rule for rule in rules.values() if rule.enabled and (not names or rule.name in map(str.lower, names))]


def report(evidence: Evidence, action: Action, names: Collection[str] = (), subjects: Collection[str] = ()) -> Report:
    rules = chosen_rules(evidence, names)
    every = find(evidence, rules, action)
    wanted = _wanted(evidence, subjects)
    findings = tuple(finding for finding in every if wanted is None or finding.subject in wanted)
    return Report(
        action=action,
        blocked=any(finding.blocking for finding in findings),
        assets=len(evidence.catalog.assets),
        rules={rule.name: rule.criteria for rule in rules},
        findings=findings,
        warnings=(*evidence.catalog.notices, *(_warnings(evidence, every) if not names else ())),
    )


def as_baseline(findings: Sequence[Finding]) -> Baseline:
    """What has a waiver is left out, or it would go on passing after the waiver has expired."""
    return gathered((f.rule, f.subject, f.causes) for f in findings if not f.waiver or f.status == "baseline")


def still_found(evidence: Evidence, findings: Sequence[Finding]) -> Baseline:
    """The baseline without what has been mended, and under today's names."""
    recorded, subjects = read_baseline(evidence.root), subjects_of(evidence)
    rules = {name for name, rule in rule_book(evidence.governance).items() if not rule.enabled}
    kept: list[tuple[str, str, Iterable[str]]] = [
        (rule, subject, causes) for (rule, subject), causes in recorded.items() if rule in rules
    ]
    for finding in findings:
        for name in (finding.subject, *subjects[finding.subject].other_names):
            if (causes := recorded.get((finding.rule, name))) is not None:
                kept.append((finding.rule, finding.subject, known_causes(finding.causes, causes, subjects)))
    return gathered(kept)


def _wanted(evidence: Evidence, given: Collection[str]) -> set[str] | None:
    subjects = subjects_of(evidence) if given else {}
    for text in given:
        if not any(subject.is_named([text]) for subject in subjects.values()):
            raise UsageError(f'Nothing is named "{text}".{suggest(text, subjects)}')
    return {name for name, subject in subjects.items() if subject.is_named(given)} if given else None


def _warnings(evidence: Evidence, findings: Sequence[Finding]) -> Iterator[str]:
    subjects = subjects_of(evidence)
    narrow = any(rule.enabled and not rule.scope.packages for rule in rule_book(evidence.governance).values())
    if narrow and (foreign := sum(1 for subject in subjects.values() if package_of(evidence, subject))):
        yield f"Most rules leave out the {foreign:,} things that installed packages define. See scope.packages."
    for waiver in evidence.governance.decisions.waivers:
        used = any(subjects[f.subject].is_named([waiver.subject]) for f in findings if f.rule == waiver.rule.lower())
        if not used and (waiver.rule.lower() not in BREAKING or waiver.expires < evidence.today):
            place = evidence.governance.places["waivers", waiver.name]
            yield f"{place}: the waiver of {waiver.name} covers no finding. Remove it."
    recorded = read_baseline(evidence.root)
    if recorded and (mended := len(recorded) - len(still_found(evidence, findings))) > 0:
        yield f"{FILE} has {counted(mended, 'mended finding')}, which could come back unseen. Run: onetruth check --fix"
