"""What the rules found when they were last applied from here, and the rules themselves."""

from collections import Counter
from typing import Any, get_args

from onetruth.config.rules import Action, Severity
from onetruth.rules.report import Report
from onetruth.rules.wording import for_anyone
from onetruth.server.site.saved import Saved, save, saved
from onetruth.server.site.viewer import EVERYTHING, Viewer
from onetruth.server.site.visit import Done, Page, Visit
from onetruth.server.site.withholding import told_finding
from onetruth.words import counted

_NAME, _PER_PAGE = "check", 100


def findings(visit: Visit) -> Page:
    visit.viewer.require(EVERYTHING)
    values, rule, number = _last_check(visit.viewer), visit.one("rule"), visit.number("page")
    every = values["findings"]
    chosen = (
        [each for each in every if each.rule == rule]
        if rule
        else [e for e in every if e.severity != "advice" or e.blocking]
    )
    values |= {
        "rule": rule,
        "counts": Counter((each.rule, each.severity) for each in every).most_common(),
        "blocking": sum(each.blocking for each in every),
        "findings": chosen[(number - 1) * _PER_PAGE : number * _PER_PAGE],
        "number": number,
        "has_more": number * _PER_PAGE < len(chosen),
    }
    return Page("findings", "Findings", values)


def findings_about(viewer: Viewer, asset: str) -> dict[str, Any]:
    viewer.require(EVERYTHING)
    values = _last_check(viewer)
    return values | {"findings": [each for each in values["findings"] if f"{each.subject}.".startswith(f"{asset}.")]}


def rules(visit: Visit) -> Page:
    visit.viewer.require(EVERYTHING)
    values = {
        "rules": visit.viewer.project.rules().rules,
        "severities": get_args(Severity),
        "actions": get_args(Action),
    }
    return Page("rules", "Rules", values)


def check(visit: Visit) -> Done:
    viewer = visit.viewer
    viewer.require(EVERYTHING)
    stamp, report = viewer.stamp, viewer.project.check(artifacts=viewer.artifacts)
    save(viewer, _NAME, stamp, report.model_copy(update={"warnings": tuple(map(for_anyone, report.warnings))}))
    address = visit.link("assets", visit.one("asset"), tab="findings") if visit.one("asset") else visit.link("findings")
    return Done(address, f"Checked {counted(report.assets, 'asset')} against {len(report.rules)} rules.")


def _last_check(viewer: Viewer) -> dict[str, Any]:
    last = saved(viewer, _NAME, Saved[Report])
    found = sorted(last.answer.findings, key=lambda each: not each.blocking) if last else []
    told = [told_finding(viewer, each) for each in found]
    return {"last": last, "is_outdated": bool(last and last.stamp != viewer.stamp), "findings": told}
