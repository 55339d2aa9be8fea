"""Types numbers. DuckDB's casts round, so a value is cast only once its digits are known to fit."""

import re

from onetruth.config.sources import INTEGERS
from onetruth.engines.duckdb.loading.cells import is_stored_number
from onetruth.engines.duckdb.loading.rules import Outcome, Rule, Steps, matches, replaced, tidied

# How many digits always fit before the point, and after it.
_SAFE_DIGITS = {"tinyint": 2, "smallint": 4, "integer": 9, "bigint": 18, "float": 7, "double": 15}
_SAFE_PLACES = {"double": 20}


def spelling(mark: str) -> str:
    """The pattern of a number whose decimal separator is `mark`."""
    groups = [f"[1-9][0-9]{{0,2}}(?:[{separator}][0-9]{{3}})+" for separator in ".,' " if separator != mark]
    if mark == ".":
        groups.append("[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}")  # lakhs and crores
    ungrouped = f"(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]{{1,3}})?"
    return f"[-+]?(?:{ungrouped}|(?:{'|'.join(groups)})(?:[{mark}][0-9]*)?)"


def signed(rule: Rule, tidy: str) -> str:
    """Without the declared unit, and with an accountant's (12) or 12- as -12."""
    if rule.column.unit:
        unit = "".join(c if c.isalnum() else f"\\x{{{ord(c):x}}}" for c in re.sub(r"\s+", " ", rule.column.unit))
        tidy = replaced(tidy, f"^([-+(]?) ?{unit} ?(.)| ?{unit}([-)]?)$", r"\1\2\3")
    return replaced(tidy, r"^\(([^-+]+)\)$|^([^-+]+)-$", r"-\1\2")


def is_plain(rule: Rule, text: str) -> str:
    name, size, scale = rule.kind
    digits = size - scale if size else _SAFE_DIGITS[name.removeprefix("u")]
    places = _SAFE_PLACES.get(name, scale)
    fractions = [f"[0-9]{{1,{places}}}"] if places else []
    if rule.mark is None and places > 2:
        # Three digits after a point may be thousands.
        fractions = ["[0-9]{1,2}", *[f"[0-9]{{4,{places}}}"] * (places > 3)]
    whole = f"[0-9]{{1,{digits}}}" if digits else "0"
    fraction = f"(?:[{rule.mark or '.'}](?:{'|'.join(fractions)}))?" if fractions else ""
    return matches(text, f"{'' if name.startswith('u') else '-?'}{whole}{fraction}")


def plain_value(rule: Rule, text: str) -> str:
    with_point = f"replace({text}, ',', '.')" if rule.mark == "," else text
    return f"cast({with_point} as {rule.kind.sql})"


def read(rule: Rule, steps: Steps, tidy: str) -> Outcome:
    mark = rule.mark or "."
    other = "," if mark == "." else "."
    text = steps.add(signed(rule, tidy))
    ungrouped = f"replace(regexp_replace({text}, '[{other} ''+]', '', 'g'), ',', '.')"
    stored = f"when {matches(text, spelling('.'))} and {is_stored_number(rule)} then {text} " if mark == "," else ""
    spelt = f"case {stored}when {matches(text, spelling(mark))} then {ungrouped} end"
    number = steps.add(replaced(f"lower({spelt})", r"^(-?)\.", r"\10."))
    outcome = (
        _float(rule, steps, text, number) if rule.kind.name in ("float", "double") else _exact(rule, steps, number)
    )
    unread = f"{number} is null and {outcome.value} is null"
    has_unit = matches(text, r"[-+(]?[^-+0-9#]{1,4}[-0-9.,' ]+\)?|[-(]?[0-9][0-9.,' ]*[^0-9]{1,8}")
    faults = (
        (f"{unread} and {matches(text, spelling(other))}", "has another decimal separator than the rest of its column"),
        (f"{unread} and {has_unit}", "is not a number; if it has a symbol beside it, set unit"),
        (unread, "is not a number; if it stands for no value, list it in null_values"),
    )
    return Outcome(outcome.value, faults + outcome.faults)


def _exact(rule: Rule, steps: Steps, number: str) -> Outcome:
    kind = rule.kind
    if rule.place.sheet_position is not None:
        # A sheet calculates in binary and shows 15 digits: its 1.1 * 3 is stored as 3.3000000000000003.
        noisy = f"length(regexp_extract({number}, '\\.([0-9]*)$', 1)) > {kind.scale} and {is_stored_number(rule)}"
        number = steps.add(f"case when {noisy} then printf('%.15g', cast({number} as double)) else {number} end")
    pattern = r"'^(-?)([0-9]+)\.?([0-9]*)e([-+]?[0-9]+)$', ['sign', 'whole', 'fraction', 'power']"
    parts = steps.add(f"case when contains({number}, 'e') then regexp_extract({number}, {pattern}) end")
    digits = f"({parts}.whole || {parts}.fraction)"
    point = f"cast(length({parts}.whole) + cast({parts}.power as integer) as integer)"
    expanded = (
        f"{parts}.sign || case when {point} <= 0 then '0.' || repeat('0', -{point}) || {digits} "
        f"when {point} >= length({digits}) then rpad({digits}, {point}, '0') "
        f"else left({digits}, {point}) || '.' || substr({digits}, {point} + 1) end"
    )
    written_out = steps.add(f"case when {parts} is null then {number} else {expanded} end")
    short = steps.add(
        f"case when contains({written_out}, '.') then rtrim(rtrim({written_out}, '0'), '.') else {written_out} end"
    )
    value = steps.add(f"try_cast({short} as {kind.sql})")
    too_fine = "is not a whole number" if kind.name in INTEGERS else f"has more decimal places than {kind.sql} holds"
    faults = [
        (f"length(split_part({short}, '.', 2)) > {kind.scale}", too_fine),
        (f"{value} is null", f"is out of range for {kind.sql}"),
    ]
    if not kind.scale and not rule.place.paths and not rule.place.typed:
        # Spreadsheets write whole numbers of 12 digits and more this way, and drop the last ones.
        lost = f"{point} >= 12 and {point} > length({digits})"
        faults.append((lost, "is in exponent form with its last digits lost, as a spreadsheet saves a long ID"))
    return Outcome(value, tuple(faults))


def _float(rule: Rule, steps: Steps, text: str, number: str) -> Outcome:
    kind = rule.kind.sql
    # In Parquet, NaN and infinity are values. In text they are mostly the trace of a missing one.
    value = steps.add(f"try_cast({text if rule.place.typed else number} as {kind})")
    is_zero = f"not regexp_matches({number}, '^[^e]*[1-9]')"
    if kind == "float":
        rounded = f"cast(cast({value} as varchar) as double) <> try_cast({number} as double)"
    else:
        is_long = matches(number, r"-?0*[1-9][0-9]{14,}[1-9]0*")
        rounded = f"{is_long} and try_cast({value} as hugeint) is distinct from try_cast({number} as hugeint)"
    lost = f"{number} is not null and ({value} is null or not isfinite({value}) or ({value} = 0 and not {is_zero}))"
    return Outcome(value, ((lost, f"is out of range for {kind}"), (rounded, f"has more digits than {kind} holds")))


def votes(rule: Rule, text: str) -> tuple[str, list[str]]:
    """An expression, and conditions on it as `v`: only a point fits; only a comma; both; both and it has a comma."""
    spelt = f"case when regexp_matches({text}, '[.,]') then {signed(rule, tidied(text))} end"
    point, comma = matches("v", spelling(".")), matches("v", spelling(","))
    conditions = [f"{point} and not {comma}", f"{comma} and not {point}", f"{point} and {comma}"]
    both = matches("v", "[-+]?[1-9][0-9]{0,2},[0-9]{3}")
    return f"case when not {is_stored_number(rule)} then {spelt} end", [*conditions, both, f"{both} and v like '%,000'"]
