"""Whether the rules let an action go ahead."""

from collections.abc import Callable, Collection

from onetruth.config.governance import Governance
from onetruth.config.rules import Action
from onetruth.errors import Refusal
from onetruth.rules.book import blocking_rules
from onetruth.rules.evidence import Evidence
from onetruth.rules.findings import Finding, find
from onetruth.rules.subjects import is_named


def blockers(
    governance: Governance,
    evidence: Callable[[], Evidence],
    action: Action,
    subjects: Collection[str] | None = None,
) -> list[Finding]:
    """The findings that stop `action` on `subjects`, or on anything. `evidence` is called only if a rule may."""
    if not (rules := blocking_rules(governance, action)):
        return []
    # A column stands for its asset.
    subjects = subjects and {*subjects, *(name.rpartition(".")[0] for name in subjects if name.count(".") > 1)}
    return [
        finding
        for finding in find(evidence(), rules, action)
        if finding.blocking and (subjects is None or is_named(finding.subject, subjects))
    ]


def refuse(findings: Collection[Finding]) -> None:
    if findings:
        lines = (f"{f.file}:{f.line}: {f.message} {f.remedy} ({f.rule})" for f in findings)
        raise Refusal("\n".join(["A rule blocks this.", *lines]))
