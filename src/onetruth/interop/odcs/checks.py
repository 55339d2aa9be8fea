"""The checks that say what a contract's rules and constraints say. What none says exactly is left out, with a note."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from math import ceil, floor

from onetruth.config.editing import Entry
from onetruth.interop.odcs.columns import Note
from onetruth.interop.odcs.model import Property, Rule
from onetruth.interop.odcs.writing import ENGINE, PORTABLE

_OLD_METRICS = {"nullCount": "nullValues", "duplicateCount": "duplicateValues", "validValues": "invalidValues"}
_BEYOND_RE2 = re.compile(r"\(\?<?[=!]|\\[1-9uk]")
_READ_ELSEWHERE = ("format", "timezone", "defaultTimezone")


def of_constraints(found: Property, column: str, is_whole_key: bool, note: Note) -> Iterator[Entry]:
    if found.required and not found.primary_key:
        yield {"kind": "not_null", "column": column}
    if found.unique and not is_whole_key:
        yield {"kind": "unique", "column": column}
    if found.enum:
        yield {"kind": "accepted_values", "column": column, "values": [choice.value for choice in found.enum]}
    options = {key: str(value) for key, value in found.logical_type_options.items() if key not in _READ_ELSEWHERE}
    if bounds := {key[:3]: options.pop(key) for key in ("minimum", "maximum") if key in options}:
        yield {"kind": "range", "column": column} | bounds
    if pattern := _whole(options.get("pattern")):
        del options["pattern"]
        yield {"kind": "pattern", "column": column, "pattern": pattern}
    least, most = options.get("minLength", "0"), options.get("maxLength", "")
    # RE2 counts to 1,000.
    if (least, most) != ("0", "") and re.fullmatch(r"[0-9]{1,3},[0-9]{0,3}", f"{least},{most}"):
        options = {key: value for key, value in options.items() if key not in ("minLength", "maxLength")}
        yield {"kind": "pattern", "column": column, "pattern": f"(?s).{{{least},{most}}}"}
    for key in options:
        note(f"has the option {key}, which was left out")


def of_rule(rule: Rule, column: str | None, columns: Mapping[str, str], note: Note) -> Iterator[Entry]:
    """`columns` has each column's name, by its property's."""
    own = rule.implementation if rule.engine == ENGINE else None
    if isinstance(own, dict) and own.get("kind") in PORTABLE:
        yield own
    elif check := _of_metric(rule, column, columns) if rule.type == "library" else None:
        warns = {"on_failure": "warn"} if rule.severity.lower() in ("info", "warn", "warning") else {}
        yield check | warns | ({"description": rule.description} if rule.description else {})
    else:
        called = rule.name or rule.metric or rule.rule or rule.description or "unnamed"
        note(f"has a {rule.type} rule ({called}) that no check says exactly. It was left out")


def _of_metric(rule: Rule, column: str | None, columns: Mapping[str, str]) -> Entry | None:
    metric = rule.metric or _OLD_METRICS.get(rule.rule or "", rule.rule)
    limits = {key: value for key, value in rule.others.items() if key.startswith("must")}
    if metric == "rowCount":
        return _row_count(limits) if rule.unit == "rows" else None
    arguments = rule.others | rule.arguments
    check: Entry | None = None
    if metric == "duplicateValues":
        subjects = [columns.get(str(name)) for name in arguments.get("properties", ())] or [column]
        check = {"kind": "unique", "columns": subjects} if subjects[1:] else {"kind": "unique", "column": subjects[0]}
        return check if all(subjects) and _allows_none(limits, rule.unit) else None
    if column and metric == "nullValues":
        check = {"kind": "not_null", "column": column}
    elif column and metric == "invalidValues" and ("validValues" in arguments) != ("pattern" in arguments):
        if isinstance(values := arguments.get("validValues"), list):
            check = {"kind": "accepted_values", "column": column, "values": [v for v in values if v is not None]}
        elif pattern := _whole(arguments.get("pattern")):
            check = {"kind": "pattern", "column": column, "pattern": pattern}
    if check is None or _allows_none(limits, rule.unit):
        return check
    share = _number(limits.get("mustBeLessOrEqualTo")) if rule.unit == "percent" and len(limits) == 1 else None
    return check | {"threshold": float(1 - share / 100)} if share is not None and 0 <= share <= 100 else None


def _allows_none(limits: Mapping[str, object], unit: str) -> bool:
    nothing = {"mustBe": 0, "mustBeLessOrEqualTo": 0} | ({"mustBeLessThan": 1} if unit == "rows" else {})
    return all(key in nothing and _number(value) == nothing[key] for key, value in limits.items())


def _row_count(limits: Mapping[str, object]) -> Entry | None:
    least, most = [], []
    for key, given in limits.items():
        pair = given if key == "mustBeBetween" and isinstance(given, list) and len(given) == 2 else [given, given]
        low, high = map(_number, pair)
        if low is None or high is None or key.startswith("mustNot"):
            return None
        if "Less" not in key:
            least.append(floor(low) + 1 if key == "mustBeGreaterThan" else ceil(low))
        if "Greater" not in key:
            most.append(ceil(high) - 1 if key == "mustBeLessThan" else floor(high))
    bounds = ({"min": max(0, *least)} if least else {}) | ({"max": min(most)} if most else {})
    return {"kind": "row_count"} | bounds if bounds else None


def _whole(pattern: object) -> str | None:
    """The standard's pattern may match anywhere in a value, and a check's must match all of it."""
    if not isinstance(pattern, str) or _BEYOND_RE2.search(pattern):
        return None
    is_anchored = re.fullmatch(r"\^[^|]*(?<!\\)\$|\^\(\?:[^()]*\)\$", pattern)
    return pattern if is_anchored else f"(?s:.*)(?:{pattern})(?s:.*)"


def _number(given: object) -> Decimal | None:
    try:
        number = Decimal(str(given))
    except InvalidOperation:
        return None
    return number if number.is_finite() and number.adjusted() < 18 else None
