"""Types dates and times. Every spelling is rewritten to ISO 8601, checked, and only then cast."""

from onetruth.engines.duckdb.loading.rules import Outcome, Rule, Steps, matches, replaced, tidied
from onetruth.engines.duckdb.quoting import literal

_MONTHS = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"
_MONTH_NUMBERS = {"SEPT": 9} | {name: n for n, month in enumerate(_MONTHS.split(), 1) for name in (month, month[:3])}
_WEEKDAY = r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*\.?,? "
_YEAR_LAST = r"^([0-9]{1,2})[-/.] ?([0-9]{1,2})[-/.] ?([0-9]{4})([T ,]|$)"
_SHORT_YEAR = r"[0-9]{1,2}[-/. ]([0-9]{1,2}|[A-Z]{3,9})[-/. ][0-9]{2}( .*)?"
_RESPELLINGS = (
    (r"^([A-Z]{3,9})\.?[-/ ]([0-9]{1,2})(?:ST|ND|RD|TH)?,?[-/ ]([0-9]{4})\b", r"\3-\1-\2"),
    (r"^([0-9]{1,2})(?:ST|ND|RD|TH|\.)?[-/ ]?([A-Z]{3,9})\.?,?[-/ ]?([0-9]{4})\b", r"\3-\2-\1"),
    (r"^([0-9]{4}) ?[年년] ?([0-9]{1,2}) ?[月월] ?([0-9]{1,2}) ?[日일]", r"\1-\2-\3"),
    (r"^((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})T?([0-9]{2})([0-9]{2})([0-9]{2})(Z?)$", r"\1-\2-\3 \4:\5:\6\7"),
    (r"^((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})( |$)", r"\1-\2-\3\4"),
)
_TIME = r"([0-9]{1,2}):([0-5][0-9])(?::([0-5][0-9])(?:[.,]([0-9]+))?)? ?([AP]M)?"
_OFFSET = "[-+](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?"
_MOMENT = (
    rf"^([0-9]{{4}})[-/.]([0-9]{{1,2}}|[A-Z]{{3,9}})[-/.]([0-9]{{1,2}})"
    rf"(?:(?:T|,? ){_TIME} ?(Z|UTC|GMT|(?:UTC|GMT)?{_OFFSET})?)?$"
)
_TIME_PARTS = "'hours', 'minutes', 'seconds', 'fraction', 'half'"
_PLAIN_DATE = "[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}"
_PLAIN_TIME = r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,6})?"
_PLAIN = {
    "date": _PLAIN_DATE,
    "time": _PLAIN_TIME,
    "timestamp": f"{_PLAIN_DATE}[T ]{_PLAIN_TIME}Z?",
    "timestamptz": f"{_PLAIN_DATE}[T ]{_PLAIN_TIME}(?:Z|{_OFFSET})",
}


def is_plain(rule: Rule, text: str) -> str:
    if "%" in (rule.column.date_format or ""):
        return "false"
    return f"{matches(text, _PLAIN[rule.kind.name])} and try_cast({text} as {rule.kind.sql}) is not null"


def read_time(rule: Rule, steps: Steps, tidy: str) -> Outcome:
    parts = steps.add(f"regexp_extract(upper({tidy}), '^{_TIME}$', [{_TIME_PARTS}])")
    value = steps.add(f"case when {parts}.hours <> '' then {_clock(parts)} end")
    return Outcome(value, ((f"{value} is null", "is not a time of day"), _too_fine(parts)))


def read(rule: Rule, steps: Steps, tidy: str) -> Outcome:
    kind, zone = rule.kind.name, rule.column.time_zone
    text = steps.add(_year_first(rule, steps, tidy))
    parts = steps.add(f"regexp_extract({text}, '{_MOMENT}', ['year', 'month', 'day', {_TIME_PARTS}, 'zone'])")
    names = " ".join(f"when '{name}' then '{number}'" for name, number in _MONTH_NUMBERS.items())
    month = f"case when {parts}.month < 'A' then {parts}.month else case {parts}.month {names} end end"
    day = f"try_cast(nullif({parts}.year, '0000') || '-' || {month} || '-' || {parts}.day as date)"
    local = steps.add(f"{day} + case when {parts}.hours = '' then time '00:00' else {_clock(parts)} end")
    is_count = matches(text, "[0-9]{5,}([.,][0-9]+)?")
    faults = [
        (f"{local} is null and {parts}.year <> ''", "is not a real date or time"),
        (
            f"{local} is null and {is_count}",
            "is a number; if it is a date, set date_format to excel, epoch or epoch_ms",
        ),
        (f"{local} is null", f"is not a {'date' if kind == 'date' else 'timestamp'}; if it is, set date_format"),
        _too_fine(parts),
    ]
    has_offset = f"regexp_matches({parts}.zone, '[1-9]')"
    if kind == "date":
        faults.append((f"cast({local} as time) <> time '00:00'", "has a time of day, which date would drop"))
    if kind != "timestamptz":
        faults.append((has_offset, f"has a UTC offset, which {kind} would drop; use timestamptz"))
        return Outcome(f"cast({local} as {kind})", tuple(faults))
    offset = f"case when {has_offset} then ltrim({parts}.zone, 'UTCGM') else 'Z' end"
    value = f"try_cast(cast({local} as varchar) || {offset} as timestamptz)"
    if not zone:
        return Outcome(value, (*faults, (f"{parts}.zone = ''", "has no UTC offset; set time_zone")))
    instant = steps.add(f"case when {parts}.zone = '' then timezone({literal(zone)}, {local}) end")

    def shows(minutes: int) -> str:
        return f"timezone({literal(zone)}, {instant} + to_minutes({minutes})) = {local}"

    faults.append((f"not {shows(0)}", f"is a time that the clocks skip in {zone}"))
    twice = " or ".join(shows(minutes) for minutes in (-120, -60, -30, 30, 60, 120))
    faults.append((twice, f"is a time that the clocks show twice in {zone}"))
    return Outcome(f"coalesce({instant}, {value})", tuple(faults))


def _year_first(rule: Rule, steps: Steps, tidy: str) -> str:
    """The text with its date as year, month and day."""
    form = rule.column.date_format or ""
    if declared := _declared(form, tidy):
        moment = steps.add(declared)
        zone = "Z" if form.startswith("epoch") or "%z" in form else ""
        written = f"strftime({moment}, '%Y-%m-%d %H:%M:%S.%f{zone}')"
        return f"case when year({moment}) between 1000 and 9999 then {written} else upper({tidy}) end"
    text = replaced(f"upper({tidy})", _WEEKDAY, "")
    day_first = form == "day-first" if form else rule.day_first is not False
    numeric = steps.add(replaced(text, _YEAR_LAST, r"\3-\2-\1\4" if day_first else r"\3-\1-\2\4"))
    text = numeric
    for pattern, replacement in _RESPELLINGS:
        text = replaced(text, pattern, replacement)
    return f"case when regexp_matches({numeric}, '^[0-9]{{4}}-') then {numeric} else {text} end"


def _declared(form: str, text: str) -> str | None:
    if "%" in form:
        # strptime also takes the words "epoch" and "infinity".
        return f"case when regexp_matches({text}, '[0-9]') then try_strptime({text}, {literal(form)}) end"
    if form == "excel":
        days = f"cast(replace({text}, ',', '.') as double)"
        moment = f"timestamp '1899-12-30' + to_milliseconds(round({days} * 86400000))"
        return f"case when {matches(text, '[0-9]{1,7}([.,][0-9]+)?')} then case when {days} >= 61 then {moment} end end"
    if form in ("epoch", "epoch_ms"):
        places = 6 if form == "epoch" else 3
        number = matches(text, f"-?[0-9]{{1,{17 - places}}}(\\.[0-9]{{1,{places}}}0*)?")
        return (
            f"case when {number} then make_timestamp(cast(cast({text} as decimal(28,6)) * {10**places} as bigint)) end"
        )
    return None


def _clock(parts: str) -> str:
    hours = f"try_cast({parts}.hours as integer)"
    of_day = (
        f"case when {parts}.half = '' then case when {hours} < 24 then {hours} end "
        f"when {hours} between 1 and 12 then {hours} % 12 + if({parts}.half = 'PM', 12, 0) end"
    )
    seconds = f"lpad({parts}.seconds, 2, '0') || '.' || rpad({parts}.fraction, 6, '0')"
    return f"try_cast({of_day} || ':' || {parts}.minutes || ':' || {seconds} as time)"


def _too_fine(parts: str) -> tuple[str, str]:
    return f"length(rtrim({parts}.fraction, '0')) > 6", "is finer than a microsecond"


def votes(rule: Rule, text: str) -> tuple[str, list[str]]:
    """An expression, and conditions on it as `v`: only day-first fits; only month-first; both; a short year; any."""
    upper = replaced(f"upper({tidied(text)})", _WEEKDAY, "")
    day_first, month_first = (
        f"try_cast({replaced('v', _YEAR_LAST + '.*', order)} as date)" for order in (r"\3-\2-\1", r"\3-\1-\2")
    )

    def where(condition: str) -> str:
        return f"case when regexp_matches(v, {literal(_YEAR_LAST)}) then {condition} end"

    return upper, [
        where(f"{day_first} is not null and {month_first} is null"),
        where(f"{day_first} is null and {month_first} is not null"),
        where(f"{day_first} <> {month_first}"),
        matches("v", _SHORT_YEAR),
        "v is not null",
    ]
