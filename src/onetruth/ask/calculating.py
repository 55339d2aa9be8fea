"""Runs a question of which every word has its place, and says how it was read."""

from collections.abc import Iterator
from datetime import date

from onetruth.access.session import Session
from onetruth.ask.answers import Answer, Citation, Rows
from onetruth.ask.tools.reading import rows_of
from onetruth.ask.wording.periods import Period
from onetruth.ask.wording.placing import Placement
from onetruth.errors import UsageError
from onetruth.metrics.layer import DAY_AND_UP, Layer
from onetruth.metrics.querying import MetricResult, query_metrics, query_shares
from onetruth.metrics.requests import Filter, MetricQuery


def calculated(session: Session, layer: Layer, question: str, placement: Placement, today: date) -> Answer:
    def unanswered(text: str) -> Answer:
        return Answer(question=question, status="unanswered", grounding="metrics", text=text)

    try:
        query = _query(layer, placement, today)
        result = _result(session, placement, query)
        is_tied = _is_tied(session, query, result)
    except UsageError as error:
        return unanswered(str(error))
    if result.distorted:
        return unanswered(result.receipt.warnings[-1])
    # A hash keeps the groups apart, and every other mask merges some.
    merged = [name for name, mask in result.receipt.masks.items() if mask != "hash"]
    if merged and (query.order or placement.share):
        return unanswered(f"{merged[0]} is masked for the user, so its values cannot be told apart.")
    warnings = [*placement.notes, *_gaps(placement, query, result)]
    warnings += [f"{name} is masked, so a row may stand for several of its values." for name in merged]
    warnings += ["The last place is shared: another row has the same value."] * is_tied
    metrics = map(layer.metric, query.metrics)
    return Answer(
        question=question,
        status="answered",
        grounding="metrics",
        text=_reading(query, placement),
        query=query,
        results=(Rows(sql=result.sql, **rows_of(result)),),
        citations=tuple(Citation(source=f"metric.{m.name}", place=m.file, text=m.description) for m in metrics),
        warnings=tuple(warnings),
    )


def _result(session: Session, placement: Placement, query: MetricQuery) -> MetricResult:
    if not placement.share:
        return query_metrics(session, query)
    return query_shares(session, query, [value for found in placement.wanted.values() for value in found])


def _is_tied(session: Session, query: MetricQuery, result: MetricResult) -> bool:
    if not query.limit or len(result.rows) < query.limit:
        return False
    beyond = query_metrics(session, query.model_copy(update={"limit": query.limit + 1})).rows
    return len(beyond) > query.limit and beyond[-1][-1] == beyond[-2][-1]


def _gaps(placement: Placement, query: MetricQuery, result: MetricResult) -> Iterator[str]:
    """A side of a comparison that has no rows would otherwise just be absent."""
    if placement.share and result.receipt.row_policies:
        yield "The whole is only those rows that the user may see."
    if all(row[-1] is None for row in result.rows) and (placement.share or _is_empty(query, result)):
        yield "No rows that the user may see fit the question."
        return
    asked = {each.name: found for each, found in placement.wanted.items()}
    asked |= (
        {str(placement.periods[0].grain): [str(each.start) for each in placement.periods]} if placement.periods else {}
    )
    for at, name in enumerate(() if query.limit or placement.share else query.by):
        given = {str(row[at]).lower() for row in result.rows}
        if lacking := [value for value in asked.get(name, ()) if value.lower() not in given]:
            yield f"No rows that the user may see fit the {name.rpartition('__')[2]} {' or '.join(lacking)}."


def _is_empty(query: MetricQuery, result: MetricResult) -> bool:
    return all(value is None for row in result.rows for value in row[len(query.by) :])


def _query(layer: Layer, placement: Placement, today: date) -> MetricQuery:
    metrics, by, period = placement.metrics, placement.by, placement.period or Period(None, None)
    running = list(map(layer.accumulates, metrics))
    if not any(layer.dimension(metrics, name).grain for name in by) and not placement.periods:
        if all(running):
            day = min(period.end or today, today)
            if period.start and day < period.start:
                raise UsageError(f"The period starts on {period.start}, which is still to come.")
            by, period = [*by, "day"], Period(day, day)
        elif period.grain in DAY_AND_UP and not any(running) and any(map(layer.looks_back, metrics)):
            by = [*by, period.grain]
    where = [Filter(dimension=each.name, values=tuple(found)) for each, found in placement.wanted.items()]
    if placement.share and where:
        by, where = [where[0].dimension], []
    where += [Filter(dimension=d.name, operator="!=", values=tuple(found)) for d, found in placement.excluded.items()]
    if placement.periods:
        starts = tuple(str(each.start) for each in placement.periods)
        where.append(Filter(dimension=str(placement.periods[0].grain), values=starts))
    key = placement.ranked_by or metrics[0]
    order = {"highest": (f"-{key}",), "lowest": (key,)}.get(placement.rank or "", ())
    lists = {"metrics": metrics, "by": by, "where": where, "order": order}
    return MetricQuery.model_validate({**lists, "start": period.start, "end": period.end, "limit": placement.limit})


def _reading(query: MetricQuery, placement: Placement) -> str:
    said = [" and ".join(query.metrics) + (f" by {' and '.join(query.by)}" if query.by else "")]
    if placement.share:
        parts = [f"{each.name} = {' or '.join(found)}" for each, found in placement.wanted.items()]
        said = [f"the share of {query.metrics[0]} where {parts[0]}" if parts else f"shares of {said[0]}"]
    said += [f"where {each}" for each in query.where]
    if not placement.periods:
        said.append(str(Period(query.start, query.end)) if query.start or query.end else "over all time")
    if query.order:
        side = "highest" if query.order[0].startswith("-") else "lowest"
        key = f" {query.order[0].lstrip('-')}" * (len(query.metrics) > 1)
        said.append(f"the {query.limit} {side}" if query.limit else f"{side}{key} first")
    return f"Read as: {', '.join(said)}."
