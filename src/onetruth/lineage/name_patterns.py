"""Tests on the names of columns, as in * LIKE 'a%' and COLUMNS(lambda name: …)."""

import fnmatch
import operator
import re
from collections.abc import Callable
from typing import Any

from sqlglot import exp

from onetruth.lineage.functions import function_name
from onetruth.lineage.limits import Untraceable

_NOT_UNDERSTOOD = "the test that picks columns by name is not understood"


def regex(pattern: str) -> re.Pattern[str]:
    # Python would read a POSIX class such as [[:alpha:]] as something else, without an error.
    if "[:" in pattern:
        raise Untraceable(_NOT_UNDERSTOOD)
    try:
        return re.compile(pattern, re.ASCII)
    except re.error as error:
        raise Untraceable(_NOT_UNDERSTOOD) from error


def like(text: str, pattern: str, any_case: bool = False, escape: str = "") -> bool:
    pieces = re.findall(f"{re.escape(escape)}.|." if escape else ".", pattern, re.DOTALL)
    # fnmatch makes a pattern that does not backtrack.
    wildcards = {"%": "*", "_": "?"}
    glob = "".join(wildcards.get(piece) or (f"[{piece[-1]}]" if piece[-1] in "*?[" else piece[-1]) for piece in pieces)
    return fnmatch.fnmatchcase(text.lower(), glob.lower()) if any_case else fnmatch.fnmatchcase(text, glob)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("starts_with", "prefix"), str.startswith),
    **dict.fromkeys(("ends_with", "suffix"), str.endswith),
    **dict.fromkeys(("contains", "list_contains"), operator.contains),
    **dict.fromkeys(("lower", "lcase"), str.lower),
    **dict.fromkeys(("upper", "ucase"), str.upper),
    **dict.fromkeys(("len", "length"), len),
    "left": lambda text, count: text[:count],
    "right": lambda text, count: text[-count:] if count else "",
    "regexp_matches": lambda text, pattern: bool(regex(pattern).search(text)),
    "regexp_full_match": lambda text, pattern: bool(regex(pattern).fullmatch(text)),
}
_OPERATORS: dict[type[exp.Expr], Callable[[Any, Any], Any]] = {
    exp.And: lambda left, right: left and right,
    exp.Or: lambda left, right: left or right,
    exp.EQ: operator.eq,
    exp.NEQ: operator.ne,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
    exp.DPipe: operator.add,
    exp.Glob: fnmatch.fnmatchcase,
    exp.StartsWith: str.startswith,
    exp.SimilarTo: _FUNCTIONS["regexp_full_match"],
    exp.RegexpFullMatch: _FUNCTIONS["regexp_full_match"],
}


def passes(test: exp.Expr, name: str) -> bool:
    """Whether a column's name passes a test, in which any star or identifier stands for that name."""
    try:
        return bool(_value(test, name))
    except TypeError as error:
        raise Untraceable(_NOT_UNDERSTOOD) from error


def _value(node: exp.Expr, name: str, escape: str = "") -> Any:
    if isinstance(node, exp.Star | exp.Identifier | exp.Column):
        return name
    if isinstance(node, exp.Literal | exp.Boolean):
        return node.to_py()
    if isinstance(node, exp.Paren):
        return _value(node.this, name)
    if isinstance(node, exp.Not):
        return not _value(node.this, name)
    if isinstance(node, exp.Escape):
        return _value(node.this, name, node.expression.name)
    if isinstance(node, exp.Array):
        return [_value(part, name) for part in node.expressions]
    if isinstance(node, exp.In) and not node.args.get("query"):
        among = node.args.get("field")
        return _value(node.this, name) in (
            _value(among, name) if among else [_value(p, name) for p in node.expressions]
        )
    if isinstance(node, exp.Like | exp.ILike):
        matched = like(_value(node.this, name), _value(node.expression, name), isinstance(node, exp.ILike), escape)
        return matched != bool(node.args.get("negate"))
    if apply := _OPERATORS.get(type(node)):
        return apply(_value(node.this, name), _value(node.expression, name))
    head, called = ([node.this], node.expression) if isinstance(node, exp.Dot) else ([], node)
    if isinstance(called, exp.Anonymous) and (function := _FUNCTIONS.get(function_name(called))):
        return function(*(_value(part, name) for part in (*head, *called.expressions)))
    raise Untraceable(_NOT_UNDERSTOOD)
