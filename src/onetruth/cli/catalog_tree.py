"""Draws a trace as a tree that stays readable in a narrow terminal, however long its paths are."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from onetruth.catalog.trace import Step, Trace
from onetruth.cli.catalog_lines import Row, by_asset, line, tags_of
from onetruth.words import counted

MAX_BATCHES = 5
ROLES = {"join": "joined on", "filter": "filtered by", "group": "grouped by", "order": "ordered by"}


def trace_tree(trace: Trace) -> Iterator[RenderableType]:
    steps = {step.column: step for step in trace.steps}
    drawn: set[str] = set()
    waiting = [(trace.column, "", "")]
    while waiting:
        name, first, rest = waiting.pop()
        step = steps[name]
        if name in drawn:
            yield Row(first, rest, line(name, ("see above", "dim")))
            continue
        drawn.add(name)
        status = step.status if step.status in ("source", "constant") else ""
        labels = ((status, "dim"), tags_of(step.tags), ("stale" if step.stale else "", "yellow"))
        yield Row(first, rest, line((name, "bold"), *labels))
        under = rest + ("│ " if step.inputs else "  ")
        yield from (Row(under, under, detail) for detail in _details(step))
        if len(step.inputs) == 1:
            # A chain goes straight down. Only a fork costs width.
            waiting.append((step.inputs[0].column, rest, rest))
            continue
        for number, edge in enumerate(reversed(step.inputs)):
            waiting.append((edge.column, rest + ("├─ " if number else "└─ "), rest + ("│  " if number else "   ")))


def _details(step: Step) -> Iterator[Text]:
    copied = step.status == "derived" and {edge.kind for edge in step.inputs} == {"copy"}
    declared = ("(declared)" if any(edge.declared for edge in step.inputs) else "", "dim")
    if step.calculation and not copied:
        yield line((f"= {step.calculation}", "cyan"), declared)
    if step.status == "unknown":
        yield line((f"unknown: {step.cause}", "yellow"))
    if step.may_read:
        yield line((f"may read any column of {', '.join(step.may_read)}", "yellow"))
    for role, verb in ROLES.items():
        if choosers := [chooser.column for chooser in step.chosen_by if role in chooser.roles]:
            yield line((f"{verb} {', '.join(by_asset(choosers))}", "dim"))
    if earlier := len(step.batches[:-MAX_BATCHES]):
        yield line((f"{earlier:,} earlier, and:", "dim"))
    for batch in step.batches[-MAX_BATCHES:]:
        when = f"{counted(batch.rows, 'row')}, {batch.loaded_at:%Y-%m-%d}"
        if batch.pull:
            when = f"{batch.pull.pattern}, schema version {batch.pull.schema_version}, {when}"
        yield line(f'batch {batch.batch}: "{batch.header}" in {batch.file}', (when, "dim"))
    if step.inputs and (copied or not step.calculation):
        source = "from" if len(step.inputs) == 1 or not copied else "from one of"
        yield line((f"{'unchanged' if copied else 'made'} {source}", "dim"), declared)
