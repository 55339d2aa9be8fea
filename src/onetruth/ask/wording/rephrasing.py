"""Brings other ways to say one thing into the form that placing reads."""

from collections.abc import Sequence
from dataclasses import replace

from onetruth.ask.wording.parts import Part, number_in

_COMPARED = ("value", "period")
_RANKS = ("highest", "lowest")
_VERBS = ("is", "are", "was", "were", "came", "come", "make", "made", "get", "got", "take", "took")
_FILLERS = ("filler", "soft")


def rephrased(parts: Sequence[Part]) -> list[Part]:
    return _metric_first(_with_as_versus(_what_as_which(_broken_down(_counted(parts)))))


def asks_of_period(parts: Sequence[Part]) -> bool:
    """In "what share of sales in EMEA were in 2025", the period is the part, and EMEA the whole."""
    verbs = (at for at, part in enumerate(parts) if part.kind == "soft" or part.text.lower() in _VERBS)
    return any(_next(parts, at) == "period" for at in verbs)


def _counted(parts: Sequence[Part]) -> list[Part]:
    """In "the top 2 regions" and "the 2 largest", 2 is no value of a dimension."""
    kinds = ["", *(part.kind for part in parts), ""]
    return [
        replace(part, kind="number", values=None)
        if part.kind == "value" and number_in(part.text) and _is_beside_a_rank(kinds[at], kinds[at + 2])
        else part
        for at, part in enumerate(parts)
    ]


def _is_beside_a_rank(before: str, after: str) -> bool:
    return before in _RANKS or (after in _RANKS and before != "dimension")


def _broken_down(parts: list[Part]) -> list[Part]:
    """ "Break sales down by region". With no "break", sales may be down."""
    kinds = [part.kind for part in parts]
    if "break" not in kinds or "down" not in kinds:
        return parts
    return [replace(part, kind={"break": "filler", "down": "by"}.get(part.kind, part.kind)) for part in parts]


def _what_as_which(parts: list[Part]) -> list[Part]:
    """ "What regions had sales"."""
    if len(parts) > 1 and parts[0].text.lower() == "what" and parts[1].kind in ("dimension", "grain"):
        return [replace(parts[0], kind="which"), *parts[1:]]
    return parts


def _with_as_versus(parts: list[Part]) -> list[Part]:
    """ "Compare sales in EMEA with APAC"."""
    if not any(part.kind == "compare" for part in parts):
        return parts
    return [
        replace(part, kind="versus")
        if part.text.lower() in ("with", "to") and _next(parts, at) in _COMPARED and _had(parts, at)
        else part
        for at, part in enumerate(parts)
    ]


def _next(parts: Sequence[Part], at: int) -> str | None:
    return next((part.kind for part in parts[at + 1 :] if part.kind not in _FILLERS), None)


def _had(parts: Sequence[Part], at: int) -> bool:
    return any(part.kind == _next(parts, at) for part in parts[:at])


def _metric_first(parts: list[Part]) -> list[Part]:
    """ "EMEA sales vs APAC sales" is "sales EMEA vs APAC"."""
    places = [at for at, part in enumerate(parts) if part.kind not in _FILLERS]
    for one, metric, versus, other, again in zip(places, *(places[n:] + [-1] * 4 for n in range(1, 5)), strict=False):
        if other < 0:
            break
        kinds = tuple(parts[at].kind for at in (one, metric, versus, other))
        if kinds in ((kind, "metric", "versus", kind) for kind in _COMPARED):
            is_repeated = again > 0 and parts[again].kind == "metric" and parts[again].names == parts[metric].names
            rest = [part for at, part in enumerate(parts) if at != metric and not (is_repeated and at == again)]
            return [parts[metric], *rest]
    return parts
