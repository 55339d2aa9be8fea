"""Applies rules to the evidence. Nothing is remembered, so no finding outlives its cause."""

from collections.abc import Iterable, Iterator
from typing import Literal

from onetruth.config.rules import Action, Severity, Waiver
from onetruth.rules.baseline import Baseline, read_baseline
from onetruth.rules.book import Rule
from onetruth.rules.checks.listing import CHECKS
from onetruth.rules.evidence import Evidence, Fault
from onetruth.rules.places import Places
from onetruth.rules.subjects import Subject, in_scope, known_causes, subjects_of
from onetruth.values import Value

_ORDER = ("error", "warning", "advice")


class Finding(Value):
    rule: str
    subject: str
    severity: Severity
    blocking: bool
    """Whether it stops the action that was asked about."""
    blocks: tuple[Action, ...]
    """Every action that it stops. None, once it is waived or in the baseline."""
    status: Literal["open", "waived", "baseline"]
    message: str
    remedy: str
    file: str
    line: int
    owner: str | None
    causes: tuple[str, ...]
    waiver: Waiver | None = None


def find(
    evidence: Evidence, rules: Iterable[Rule], action: Action = "merge", baseline: Baseline | None = None
) -> list[Finding]:
    judge = _Judge(evidence, read_baseline(evidence.root) if baseline is None else baseline, action)
    findings = [finding for rule in rules if rule.enabled for finding in judge.findings(rule)]
    return sorted(findings, key=lambda f: (not f.blocking, _ORDER.index(f.severity), f.rule, f.subject, f.line))


class _Judge:
    def __init__(self, evidence: Evidence, baseline: Baseline, action: Action) -> None:
        self._evidence, self._baseline, self._action = evidence, baseline, action
        self._subjects, self._places = subjects_of(evidence), Places(evidence)
        # What a change removes is a subject too, where it stood before.
        self._gone = subjects_of(evidence.base) if evidence.base else {}

    def findings(self, rule: Rule) -> Iterator[Finding]:
        if rule.origin == "project":
            from onetruth.rules.own import own_faults

            faults: Iterable[Fault] = own_faults(self._evidence, rule, self._subjects)
        else:
            faults = CHECKS[rule.name](self._evidence, rule)
        for fault in faults:
            subject = self._subjects.get(fault.subject) or self._gone[fault.subject]
            if in_scope(self._evidence, rule.scope, subject):
                yield self._finding(rule, fault, subject)

    def _finding(self, rule: Rule, fault: Fault, subject: Subject) -> Finding:
        evidence = self._evidence
        places = Places(evidence.base) if evidence.base and subject.name not in self._subjects else self._places
        place = places.of(fault, subject)
        waivers = [
            waiver
            for waiver in evidence.governance.decisions.waivers
            if waiver.rule.lower() == rule.name and subject.is_named([waiver.subject])
        ]
        waiver = max(waivers, key=lambda waiver: waiver.expires, default=None)
        recorded = (self._baseline.get((rule.name, name)) for name in (subject.name, *subject.other_names))
        status: Literal["open", "waived", "baseline"] = "open"
        if waiver and waiver.expires >= evidence.today:
            status = "waived"
        elif any(r is not None and known_causes(fault.causes, r, self._subjects) == {*fault.causes} for r in recorded):
            status = "baseline"
        blocks = rule.blocks if status == "open" else ()
        expired = f" Its waiver expired on {waiver.expires}." if waiver and status == "open" else ""
        return Finding(
            rule=rule.name,
            subject=subject.name,
            severity="advice" if fault.guessed and not rule.blocks else rule.severity,
            blocking=self._action in blocks,
            blocks=blocks,
            status=status,
            message=fault.message + expired,
            remedy=rule.remedy,
            file=place.file,
            line=place.line,
            owner=subject.owner,
            causes=fault.causes,
            waiver=waiver,
        )
