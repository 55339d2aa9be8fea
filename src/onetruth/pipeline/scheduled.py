"""The runs of a declared pipeline: what it selects, and the record of how far it has got."""

from dataclasses import replace

from onetruth.config.governance import Decisions
from onetruth.config.pipelines import Pipeline
from onetruth.errors import UsageError, suggest
from onetruth.pipeline.context import Context, Request
from onetruth.pipeline.results import RunResult, last_run
from onetruth.state.pipelines import Standing, standings
from onetruth.state.records import PRODUCTION

WHOLE = Pipeline(name="all")


def pipelines_of(decisions: Decisions) -> tuple[Pipeline, ...]:
    return decisions.pipelines or (WHOLE,)


def for_pipeline(request: Request, decisions: Decisions, name: str) -> Request:
    known = {pipeline.name: pipeline for pipeline in pipelines_of(decisions)}
    if name not in known:
        raise UsageError(f'No pipeline is named "{name}".{suggest(name, known)}')
    if request.select:
        raise UsageError("A pipeline has its own selection. Give --pipeline or --select.")
    return replace(request, pipeline=name, select=known[name].select)


def with_other_blocks(context: Context, result: RunResult) -> RunResult:
    """What is kept as the last run. One pipeline's release does not end what blocks another."""
    request = context.request
    own = [failure.model_copy(update={"pipeline": request.pipeline}) for failure in result.failures]
    others = {each.name for each in context.governance.decisions.pipelines} - {request.pipeline}
    before = last_run(context.lake, request.environment) if others and (request.select or own) else None
    said = {(failure.asset, failure.check, failure.kind) for failure in own}
    standing = [
        failure
        for failure in (before.failures if before else ())
        if failure.pipeline in others and (failure.asset, failure.check, failure.kind) not in said
    ]
    return result.model_copy(update={"failures": own + standing})


def record_standing(context: Context, result: RunResult, through: int) -> None:
    """`through` is the last batch that had landed. A good run of the whole project counts for every pipeline."""
    request, decisions = context.request, context.governance.decisions
    if request.environment != PRODUCTION or not (request.pipeline or decisions.pipelines):
        return
    records = standings(context.lake.state)
    held, changes = records.all(), dict[str, Standing | None]()
    for name in (pipeline.name for pipeline in pipelines_of(decisions)):
        news: dict[str, object] = {}
        if result.status != "blocked" and (name == request.pipeline or not request.select):
            news["through"] = through
        if name == request.pipeline:
            news["started_at"] = result.started_at
            if result.built:
                news["seconds"] = result.seconds
            if not request.select:
                news["sources"] = None
            elif context.upstream:
                news["sources"] = tuple(each.name for each in decisions.sources if each.silver in context.upstream)
        if news:
            changes[name] = (held.get(name) or Standing(started_at=result.started_at)).model_copy(update=news)
    records.save(changes)
