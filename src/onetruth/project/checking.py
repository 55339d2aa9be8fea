"""A check, with what it may write: fixes, and the baseline."""

from collections.abc import Callable, Collection

from onetruth.catalog.stored import collector_paused
from onetruth.config.rules import Action
from onetruth.rules.baseline import baseline_change
from onetruth.rules.evidence import Evidence
from onetruth.rules.findings import find
from onetruth.rules.report import Report, as_baseline, chosen_rules, report


def check(
    look: Callable[[], Evidence],
    action: Action,
    rules: Collection[str],
    subjects: Collection[str],
    baseline: bool,
    fix: bool,
) -> Report:
    with collector_paused():
        evidence = look()
        done: dict[str, object] = {}
        if fix:
            from onetruth.rules.fixes.mending import mend

            found = report(evidence, action, rules, subjects)
            evidence, done["fixes"] = mend(evidence, found.findings, look, whole=not (rules or subjects))
        if baseline:
            from onetruth.config.editing import replace_files

            recorded = as_baseline(find(evidence, chosen_rules(evidence, ()), baseline={}))
            replace_files(evidence.root, baseline_change(evidence.root, recorded))
        result = report(evidence, action, rules, subjects)
        if baseline:
            done["recorded"] = sum(finding.status == "baseline" for finding in result.findings)
        return result.model_copy(update=done)
