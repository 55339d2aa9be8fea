"""Answers a question from the semantic layer, if every word of it has a place there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from difflib import get_close_matches

from onetruth.access.session import Session
from onetruth.artifacts.document import dig
from onetruth.ask.answers import Answer, Citation, Rows, Unplaced
from onetruth.ask.tools.reading import rows_of
from onetruth.ask.wording.parts import Part, lexicon, parts_of
from onetruth.ask.wording.periods import MONTHS, Period
from onetruth.ask.wording.placing import Placement, place
from onetruth.ask.wording.values import DimensionValues
from onetruth.ask.wording.words import Phrase
from onetruth.errors import UsageError
from onetruth.metrics.layer import DAY_AND_UP, Layer
from onetruth.metrics.querying import query_metrics
from onetruth.metrics.requests import Filter, MetricQuery

_COUNTS = ("count", "count_distinct", "sum_boolean")
_MOST_LOOKED_UP = 3


def from_metrics(session: Session, layer: Layer, question: str, today: date) -> Answer:
    known = lexicon(layer)
    parts = parts_of(question, known, {}, today)
    values = None
    if named := [part.names[0] for part in parts if part.kind == "metric"]:
        # Those of any one of them: "sales" may turn out to be a word of the dimension "sales channel".
        dimensions = list({each.name: each for name in reversed(named) for each in layer.dimensions([name])}.values())
        known, values = lexicon(layer, dimensions), DimensionValues(session, layer, dimensions)
        parts = parts_of(question, known, values.named_in(question), today)
    placement = place(_unknowns_joined(parts))
    unplaced = [*placement.unplaced, *_misfits(layer, placement)]
    if not placement.metrics and not any(part.kind == "metric" for part in parts):
        unplaced = [each for each in unplaced if each[0].kind == "unknown"]
    elif not unplaced:
        return _calculated(session, layer, question, placement, today)
    told = [_told(*each, known, values if n < _MOST_LOOKED_UP else None) for n, each in enumerate(unplaced)]
    understood = f"It is about {' and '.join(placement.metrics)}, but not all of it could be placed."
    none = "It names no metric." + (f" There are: {', '.join(layer.metrics)}." if 0 < len(layer.metrics) <= 12 else "")
    text, grounding = (understood, "metrics") if placement.metrics else (none, None)
    return Answer.model_validate(
        {"question": question, "status": "unanswered", "grounding": grounding, "text": text, "unplaced": told}
    )


def _unknowns_joined(parts: Sequence[Part]) -> list[Part]:
    joined: list[Part] = []
    for part in parts:
        if joined and part.kind == joined[-1].kind == "unknown":
            joined[-1] = replace(joined[-1], text=f"{joined[-1].text} {part.text}")
        else:
            joined.append(part)
    return joined


def _misfits(layer: Layer, placement: Placement) -> Iterator[tuple[Part, str]]:
    """A question of how many is not one for dollars, and a ratio has no total."""
    for part, name in placement.counts:
        aggregate, expression, kind = _measured(layer, name)
        if aggregate not in _COUNTS and not (aggregate == "sum" and (expression == "1" or "INT" in kind)):
            yield part, f"{name} is not a count"
    for name in placement.metrics if placement.totals else ():
        if _measured(layer, name)[0] not in ("sum", *_COUNTS):
            yield placement.totals[0], f"{name} is not a sum"


def _measured(layer: Layer, metric: str) -> tuple[str, str, str]:
    """Its aggregate, what it aggregates, and the type of that."""
    used = dig(layer.definitions.get(metric), "type_params", "measure", "name")
    if not (found := used and layer.measure(used)):
        return "", "", ""
    expression = str(found[1].get("expr") or found[1]["name"])
    kinds = (column.type for column in layer.catalog.assets[found[0]].columns if column.name == expression)
    return found[1]["agg"], expression, next(kinds, None) or ""


def _told(part: Part, cause: str, known: Mapping[Phrase, Part], values: DimensionValues | None) -> Unplaced:
    text = part.text.lower()
    if part.kind != "unknown":
        return Unplaced(text=part.text, cause=cause or None)
    if text in (*MONTHS, "q1", "q2", "q3", "q4"):
        return Unplaced(text=part.text, cause="say of which year")
    names = [" ".join(phrase) for phrase, meaning in known.items() if meaning.kind in ("metric", "dimension", "grain")]
    close = [known[tuple(name.split())] for name in get_close_matches(text, names, cutoff=0.7)]
    near = [each.names[0] if each.names else each.dimensions[0].element for each in close]
    return Unplaced(text=part.text, near=tuple(dict.fromkeys((*near, *(values.near(part.text) if values else ())))))


def _calculated(session: Session, layer: Layer, question: str, placement: Placement, today: date) -> Answer:
    try:
        query = _query(layer, placement, today)
        # One more than is asked for shows whether the last place is shared.
        beyond = query_metrics(session, query.model_copy(update={"limit": query.limit + 1})) if query.limit else None
        result = query_metrics(session, query)
    except UsageError as error:
        return Answer(question=question, status="unanswered", grounding="metrics", text=str(error))
    if result.distorted:
        return Answer(question=question, status="unanswered", grounding="metrics", text=result.receipt.warnings[-1])
    warnings = []
    if beyond and len(beyond.rows) > len(result.rows) and beyond.rows[-1][-1] == beyond.rows[-2][-1]:
        warnings.append("The last place is shared: another row has the same value.")
    if all(value is None for row in result.rows for value in row[len(query.by) :]):
        warnings.append("No rows that the user may see fit the question.")
    metrics = map(layer.metric, query.metrics)
    return Answer(
        question=question,
        status="answered",
        grounding="metrics",
        text=_reading(query),
        query=query,
        results=(Rows(sql=result.sql, **rows_of(result)),),
        citations=tuple(Citation(source=f"metric.{m.name}", place=m.file, text=m.description) for m in metrics),
        warnings=tuple(warnings),
    )


def _query(layer: Layer, placement: Placement, today: date) -> MetricQuery:
    metrics, by, period = placement.metrics, placement.by, placement.period or Period(None, None)
    running = list(map(layer.accumulates, metrics))
    if not any(layer.dimension(metrics, name).grain for name in by):
        if all(running):
            day = min(period.end or today, today)
            by, period = [*by, "day"], Period(day, day)
        elif period.grain in DAY_AND_UP and not any(running) and any(map(layer.looks_back, metrics)):
            by = [*by, period.grain]
    where = [Filter(dimension=each.name, values=tuple(found)) for each, found in placement.wanted.items()]
    where += [Filter(dimension=d.name, operator="!=", values=tuple(found)) for d, found in placement.excluded.items()]
    order = {"highest": (f"-{metrics[0]}",), "lowest": (metrics[0],)}.get(placement.rank or "", ())
    lists = {"metrics": metrics, "by": by, "where": where, "order": order}
    return MetricQuery.model_validate({**lists, "start": period.start, "end": period.end, "limit": placement.limit})


def _reading(query: MetricQuery) -> str:
    said = [" and ".join(query.metrics) + (f" by {' and '.join(query.by)}" if query.by else "")]
    said += [f"where {each}" for each in query.where]
    said.append(str(Period(query.start, query.end)) if query.start or query.end else "over all time")
    if query.order:
        side = "highest" if query.order[0].startswith("-") else "lowest"
        said.append(f"the {query.limit} {side}" if query.limit else f"{side} first")
    return f"Read as: {', '.join(said)}."
