"""A report as SARIF 2.1.0, and as GitHub Actions annotations."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from onetruth.rules.findings import Finding
from onetruth.rules.report import Report
from onetruth.rules.wording import for_anyone
from onetruth.values import digest
from onetruth.words import counted

# In a message, brackets make a link and braces a placeholder.
_SARIF_MARKS = str.maketrans({"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"})


def to_sarif(report: Report, folder: str = "") -> dict[str, Any]:
    """`folder` is the project's path in its repository, such as "analytics/"."""
    remedies = {finding.rule: finding.remedy for finding in report.findings}
    rules = [
        {"id": name, "shortDescription": {"text": criteria}, "help": {"text": remedies.get(name, criteria)}}
        for name, criteria in report.rules.items()
    ]
    run = {
        "tool": {"driver": {"name": "onetruth", "rules": rules}},
        "results": [_result(finding, folder) for finding in report.findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(finding: Finding, folder: str) -> dict[str, Any]:
    place = {"artifactLocation": {"uri": quote(folder + finding.file)}, "region": {"startLine": finding.line}}
    result: dict[str, Any] = {
        "ruleId": finding.rule,
        "level": {"notice": "note"}.get(_level(finding), _level(finding)),
        "message": {"text": f"{finding.message} {finding.remedy}".translate(_SARIF_MARKS)},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"onetruth/v1": digest(finding.rule, finding.subject, finding.causes)},
    }
    if finding.status != "open":
        why = finding.waiver.reason if finding.waiver and finding.status == "waived" else "It is in the baseline."
        result["suppressions"] = [{"kind": "external", "justification": why}]
    return result


def to_annotations(report: Report, folder: str = "", advice: bool = False) -> Iterator[str]:
    """GitHub shows only ten of each level, so advice gets one line in all unless it is asked for."""
    found = [finding for finding in report.findings if finding.status == "open"]
    shown = [finding for finding in found if advice or finding.blocking or finding.severity != "advice"]
    for finding in shown:
        keys = {"file": folder + finding.file, "line": str(finding.line), "title": finding.rule}
        head = ",".join(f"{key}={_data(text).replace(':', '%3A').replace(',', '%2C')}" for key, text in keys.items())
        yield f"::{_level(finding)} {head}::{_data(f'{finding.message} {finding.remedy}')}\n"
    if rest := len(found) - len(shown):
        yield f"::notice title=onetruth::{counted(rest, 'piece')} of advice. See them with: onetruth check --all\n"
    yield from (f"::notice title=onetruth::{_data(for_anyone(warning))}\n" for warning in report.warnings)


def _level(finding: Finding) -> str:
    return "error" if finding.blocking else "notice" if finding.severity == "advice" else "warning"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
