"""Tells a column's calculation in plain words.

A constant in compiled SQL can come from the data or the environment, and these words go to readers and to models.
So only known names and known words are ever copied from it.
"""

import re
from collections.abc import Callable, Collection

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

_BETWEEN: dict[type[exp.Expr], str] = {
    exp.Add: "plus",
    exp.Sub: "minus",
    exp.Mul: "times",
    exp.Div: "divided by",
    exp.Mod: "modulo",
    exp.DPipe: "followed by",
    exp.EQ: "is",
    exp.NEQ: "is not",
    exp.Is: "is",
    exp.GT: "is above",
    exp.GTE: "is at least",
    exp.LT: "is below",
    exp.LTE: "is at most",
    exp.Like: "is like",
    exp.ILike: "is like",
    exp.And: "and",
    exp.Or: "or",
}
_AROUND: dict[type[exp.Expr], str] = {
    exp.Sum: "the sum of {}",
    exp.Avg: "the average of {}",
    exp.Median: "the median of {}",
    exp.Min: "the lowest {}",
    exp.Max: "the highest {}",
    exp.Count: "the count of {}",
    exp.CountIf: "the number of rows where {}",
    exp.Abs: "{} without its sign",
    exp.Neg: "minus {}",
    exp.Not: "not {}",
    exp.Lower: "{} in lower case",
    exp.Upper: "{} in upper case",
    exp.Trim: "{} trimmed",
    exp.Length: "the length of {}",
    exp.Round: "{} rounded",
    exp.Floor: "{} rounded down",
    exp.Ceil: "{} rounded up",
    exp.Year: "the year of {}",
    exp.Month: "the month of {}",
    exp.MD5: "a hash of {}",
    exp.Lag: "an earlier row's {}",
    exp.Lead: "a later row's {}",
}
_ALONE: dict[type[exp.Expr], str] = {
    exp.Null: "empty",
    exp.Star: "rows",
    exp.RowNumber: "the row's number",
    exp.Rank: "the row's rank",
    exp.DenseRank: "the row's rank",
    exp.CurrentDate: "the day of the build",
    exp.CurrentTimestamp: "the time of the build",
}
_UNITS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")
_LONGEST = 600


class _Untold(Exception):
    pass


def in_plain_words(calculation: str, dialect: str, names: Collection[str]) -> str | None:
    """`names` are the columns that it may read. None if it cannot be told whole."""
    if not calculation or "…" in calculation:
        return None
    try:
        text = _Teller(names).tell(sqlglot.parse_one(calculation, read=dialect))
    except (SqlglotError, ValueError, RecursionError, _Untold):
        return None
    return text if len(text) <= _LONGEST else None


class _Teller:
    def __init__(self, names: Collection[str]) -> None:
        self._names = {name.lower(): name for name in names}

    def tell(self, node: exp.Expr) -> str:
        kind = type(node)
        if kind in _ALONE:
            return _ALONE[kind]
        if kind in _BETWEEN:
            # a - b - c needs no brackets, and a - (b - c) does.
            left = self.tell(node.this) if _goes_on(node) else self._part(node.this)
            word = _BETWEEN[kind].replace("is", "is not") if node.args.get("negate") else _BETWEEN[kind]
            return f"{left} {word} {self._part(node.expression)}"
        if kind is exp.Not and isinstance(inner := node.this.unnest(), exp.Is):
            return f"{self._part(inner.this)} is not {self._part(inner.expression)}"
        if kind in _AROUND:
            return _AROUND[kind].format(self._part(node.this) if node.this else "rows")
        special: Callable[[exp.Expr], str] | None = getattr(self, f"_tell_{node.key}", None)
        return special(node) if special else self._function(node)

    def _part(self, node: exp.Expr) -> str:
        """In brackets, where it could be read as more or less than it is."""
        inner = _bare(node)
        is_plain = isinstance(inner, exp.Column | exp.Literal | exp.Boolean | exp.Distinct | exp.Interval)
        is_signed = isinstance(inner, exp.Neg) and isinstance(inner.this, exp.Literal)
        return self.tell(node) if is_plain or is_signed or type(inner) in _ALONE else f"({self.tell(node)})"

    def _tell_column(self, node: exp.Expr) -> str:
        if node.name.lower() not in self._names:
            raise _Untold
        return self._names[node.name.lower()]

    def _tell_literal(self, node: exp.Expr) -> str:
        if not node.is_string:
            return node.name if node.name in ("0", "1") else "a fixed number"
        return {"": "an empty text", " ": "a space"}.get(node.name, "a fixed value")

    def _tell_boolean(self, node: exp.Expr) -> str:
        return "true" if node.this else "false"

    def _tell_paren(self, node: exp.Expr) -> str:
        return self.tell(node.this)

    def _tell_cast(self, node: exp.Expr) -> str:
        if _bare(node) is not node:
            return self.tell(node.this)
        return f"{self._part(node.this)} as {'a date' if node.args['to'].is_type('date') else 'a whole number'}"

    _tell_trycast = _tell_cast

    def _tell_distinct(self, node: exp.Expr) -> str:
        return f"distinct {' and '.join(map(self._part, node.expressions))}"

    def _tell_case(self, node: exp.Expr) -> str:
        subject = f"{self._part(node.this)} is " if node.this else ""
        branches = [f"{self._part(each.args['true'])} if {subject}{self.tell(each.this)}" for each in node.args["ifs"]]
        otherwise = self._part(node.args["default"]) if node.args.get("default") else "empty"
        if len(branches) > 1 and len(set(branches)) == 1:
            branches = [f"{branches[0]} (in {len(branches)} such cases)"]
        return f"{', '.join(branches)}, otherwise {otherwise}"

    def _tell_if(self, node: exp.Expr) -> str:
        otherwise = self._part(node.args["false"]) if node.args.get("false") else "empty"
        return f"{self._part(node.args['true'])} if {self.tell(node.this)}, otherwise {otherwise}"

    def _tell_coalesce(self, node: exp.Expr) -> str:
        return ", or if that is empty ".join(map(self._part, (node.this, *node.expressions)))

    def _tell_nullif(self, node: exp.Expr) -> str:
        return f"{self._part(node.this)}, or empty if that is {self._part(node.expression)}"

    def _tell_in(self, node: exp.Expr) -> str:
        if not node.expressions:
            raise _Untold
        listed = dict.fromkeys(map(self._part, node.expressions))
        is_fixed = all(isinstance(each, exp.Literal) for each in node.expressions)
        return f"{self._part(node.this)} is among {'some fixed values' if is_fixed else ', '.join(listed)}"

    def _tell_between(self, node: exp.Expr) -> str:
        return f"{self._part(node.this)} is from {self._part(node.args['low'])} to {self._part(node.args['high'])}"

    def _tell_filter(self, node: exp.Expr) -> str:
        return f"{self.tell(node.this)}, over the rows where {self.tell(node.expression.this)}"

    def _tell_window(self, node: exp.Expr) -> str:
        groups = " and ".join(map(self._part, node.args.get("partition_by") or ()))
        keys = node.args["order"].expressions if node.args.get("order") else ()
        order = " and ".join(self._part(each.this) + " descending" * bool(each.args.get("desc")) for each in keys)
        said = (groups and f"within each {groups}", order and f"in the order of {order}")
        frame = "over a window of rows" if node.args.get("spec") else "" if groups or order else "over all rows"
        return ", ".join(filter(None, (self.tell(node.this), *said, frame)))

    def _tell_datetrunc(self, node: exp.Expr) -> str:
        return f"the start of the {_unit(node.args['unit'])} of {self._part(node.this)}"

    _tell_timestamptrunc = _tell_datetrunc

    def _tell_extract(self, node: exp.Expr) -> str:
        return f"the {_unit(node.this)} of {self._part(node.expression)}"

    def _tell_datediff(self, node: exp.Expr) -> str:
        unit = _unit(node.args["unit"]) if node.args.get("unit") else "day"
        return f"the {unit}s from {self._part(node.expression)} to {self._part(node.this)}"

    def _tell_interval(self, node: exp.Expr) -> str:
        return "a fixed time" if isinstance(node.this, exp.Literal) else f"a time of {self._part(node.this)}"

    def _function(self, node: exp.Expr) -> str:
        if not isinstance(node, exp.Func):
            raise _Untold
        name = (node.name if isinstance(node, exp.Anonymous) else node.sql_name()).lower()
        parts = [self._part(each) for each in node.iter_expressions()]
        if not re.fullmatch(r"\w+", name):
            raise _Untold
        return f"the function {name}" + (f" of {', '.join(parts)}" if parts else "")


def _goes_on(node: exp.Expr) -> bool:
    chains = ({exp.Add, exp.Sub}, {exp.Mul, exp.Div}, {exp.DPipe}, {exp.And}, {exp.Or})
    return any({type(node), type(node.this)} <= chain for chain in chains)


def _bare(node: exp.Expr) -> exp.Expr:
    """Without brackets, and without a cast that only says how the value is stored."""
    while isinstance(node, exp.Paren) or (
        isinstance(node, exp.Cast)
        and (isinstance(node.this, exp.Literal) or not node.to.is_type("date", *exp.DataType.INTEGER_TYPES))
    ):
        node = node.this
    return node


def _unit(node: exp.Expr) -> str:
    if node.name.lower() not in _UNITS:
        raise _Untold
    return node.name.lower()
