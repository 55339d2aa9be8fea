"""Findings, rules and coverage, for a person."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType

from onetruth.cli.pieces import table, text, warning_lines
from onetruth.words import counted

if TYPE_CHECKING:
    from onetruth.rules.book import Rules
    from onetruth.rules.coverage import Coverage, Share
    from onetruth.rules.findings import Finding
    from onetruth.rules.report import Report

_MOST_WARNINGS = 5
_MOST_WARNINGS = 8
_ACTIONS = {
    "build": "a build",
    "release": "a release",
    "merge": "a merge",
    "approve": "approving a definition",
    "accept": "accepting a mapping",
    "import": "an import",
}


def refusal(report: Report) -> str | None:
    count = sum(finding.blocking for finding in report.findings)
    return f"{counted(count, 'finding blocks', 'findings block')} {_ACTIONS[report.action]}." if count else None


def report_text(report: Report, in_full: bool) -> RenderableType:
    lines = list(_written(report))
    open_ = [finding for finding in report.findings if finding.status == "open"]
    shown = report.findings if in_full else [f for f in open_ if f.blocks or f.severity != "advice"]
    for _, group in groupby(sorted(shown, key=_group), key=_group):
        lines += _findings(report, list(group), in_full)
    if not in_full and (advice := Counter(f.rule for f in open_ if f.severity == "advice" and not f.blocks)):
        lines.append(text(("Advice", "bold"), ("   see it with: onetruth check --rule NAME", "dim")))
        width = max(map(len, advice))
        for rule, count in advice.most_common():
            lines.append(text(f"{count:>6,}  {rule:<{width}}  ", (report.rules[rule], "dim")))
        lines.append(text())
    lines += warning_lines(report.warnings[: None if in_full else _MOST_WARNINGS])
    if not in_full and len(report.warnings) > _MOST_WARNINGS:
        lines.append(text((f"! {len(report.warnings) - _MOST_WARNINGS:,} more: onetruth check --all", "yellow")))
    return Group(*lines, _verdict(report))


def _group(finding: Finding) -> tuple[bool, int, str, str]:
    return not finding.blocking, ("error", "warning", "advice").index(finding.severity), finding.rule, finding.status


def _written(report: Report) -> Iterator[RenderableType]:
    if report.fixes is not None:
        yield from (text(("fixed ", "green"), (fix.file, "bold"), f": {fix.change}") for fix in report.fixes)
        yield text("" if report.fixes else "Nothing was changed: no finding can be mended mechanically.\n")
    if report.recorded:
        yield text(f"Recorded {counted(report.recorded, 'finding')} in governance/baseline.jsonl. Commit it.\n")
    elif report.recorded == 0:
        yield text("There is no finding to record.\n")


def _findings(report: Report, findings: Sequence[Finding], in_full: bool) -> Iterator[RenderableType]:
    first = findings[0]
    label = {"waived": "waived", "baseline": "in the baseline"}.get(first.status, first.severity)
    blocks = f", blocks {' and '.join(first.blocks)}" if first.blocks else ""
    mark = ("✗ ", "red") if first.blocking else ("! ", "yellow") if label in ("error", "warning") else ("· ", "dim")
    yield text(mark, (first.rule, "bold"), f"  {report.rules[first.rule]}", (f"  ({label}{blocks})", "dim"))
    shown = findings if in_full or first.blocking else findings[:_MOST_WARNINGS]
    for finding in shown:
        waiver = finding.waiver if finding.status == "waived" else None
        why = f"  Until {waiver.expires}, says {waiver.by}: {waiver.reason}" if waiver else ""
        yield text((f"{finding.file}:{finding.line}", "cyan"), f"  {finding.message}", (why, "dim"), indent=2)
    if len(shown) < len(findings):
        yield text((f"and {len(findings) - len(shown):,} more: onetruth check --rule {first.rule}", "dim"), indent=2)
    yield text(("→ ", "dim"), f"{first.remedy}", indent=2)
    yield text()


def _verdict(report: Report) -> RenderableType:
    counts: Counter[str] = Counter(
        f.severity if f.status == "open" else f.status for f in report.findings if not f.blocking
    )
    words = {"error": counted(counts["error"], "other error"), "warning": counted(counts["warning"], "warning")}
    words |= {"advice": f"{counted(counts['advice'], 'piece')} of advice", "waived": f"{counts['waived']:,} waived"}
    words["baseline"] = f"{counts['baseline']:,} in the baseline"
    rest = ", ".join(said for key, said in words.items() if counts[key])
    tail = f" {counted(report.assets, 'asset')}, {counted(len(report.rules), 'rule')}{f': {rest}' if rest else ''}."
    if blocked := refusal(report):
        return text(("✗ ", "red"), (blocked, "bold"), tail)
    return text(("✓ ", "green"), (f"Nothing blocks {_ACTIONS[report.action]}.", "bold"), tail)


def rules_text(found: Rules) -> RenderableType:
    rows = (
        (
            rule.name + {"shipped": "", "tuned": " (tuned)", "project": " (own)"}[rule.origin],
            rule.severity if rule.enabled else "off",
            ", ".join(rule.blocks) if rule.enabled else "",
            rule.criteria,
        )
        for rule in found.rules
    )
    return table(("rule", "severity", "blocks", "criteria"), rows)


def coverage_text(found: Coverage) -> RenderableType:
    if not found.required:
        return text("No rule requires a property of anything here.")
    labels = list(dict.fromkeys(label for domain in found.domains for label in domain.properties))
    rows = [
        (domain.domain or "(no domain)", _percent(domain), *(_part(domain.properties.get(label)) for label in labels))
        for domain in found.domains
    ]
    heads = ("domain", "complete", *(label.replace("_", " ") for label in labels))
    total = f"\n{_percent(found)} complete: {found.present:,} of {found.required:,} required properties are there."
    return Group(table(heads, rows, right=range(1, len(heads))), text(total))


def _percent(share: Share) -> str:
    return f"{int(share.percent or 0)}%"


def _part(share: Share | None) -> str:
    return f"{share.present:,}/{share.required:,}" if share else ""
