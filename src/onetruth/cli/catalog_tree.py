"""Draws a trace as a tree that stays readable in a narrow terminal, however long its paths are."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from onetruth.catalog.trace import Step, Trace
from onetruth.cli.catalog_lines import counted, line, tags_of

MAX_GUIDES = 30
MAX_BATCHES = 5


@dataclass(frozen=True)
class _Row:
    """Text that wraps to the right of the tree's guide lines."""

    first: str
    rest: str
    text: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = max(options.max_width - min(len(self.first), MAX_GUIDES), 10)
        for number, wrapped in enumerate(self.text.wrap(console, width)):
            guides = self.rest if number else self.first
            wrapped.rstrip()
            yield Text.assemble(
                (guides if len(guides) <= MAX_GUIDES else f"…{guides[1 - MAX_GUIDES :]}", "dim"), wrapped
            )


def trace_tree(trace: Trace) -> Iterator[RenderableType]:
    steps = {step.column: step for step in trace.steps}
    drawn: set[str] = set()
    waiting = [(trace.column, "", "")]
    while waiting:
        name, first, rest = waiting.pop()
        step = steps[name]
        if name in drawn:
            yield _Row(first, rest, line(name, ("see above", "dim")))
            continue
        drawn.add(name)
        status = step.status if step.status in ("source", "constant") else ""
        labels = ((status, "dim"), tags_of(step.tags), ("stale" if step.stale else "", "yellow"))
        yield _Row(first, rest, line((name, "bold"), *labels))
        under = rest + ("│ " if step.inputs else "  ")
        yield from (_Row(under, under, detail) for detail in _details(step))
        if len(step.inputs) == 1:
            # A chain goes straight down. Only a fork costs width.
            waiting.append((step.inputs[0].column, rest, rest))
            if not any(_details(step)):
                yield _Row(under, under, line(("unchanged from", "dim")))
            continue
        for number, edge in enumerate(reversed(step.inputs)):
            waiting.append((edge.column, rest + ("├─ " if number else "└─ "), rest + ("│  " if number else "   ")))


def _details(step: Step) -> Iterator[Text]:
    if step.calculation and not (step.inputs and all(edge.kind == "copy" for edge in step.inputs)):
        yield line((f"= {step.calculation}", "cyan"))
    elif any(edge.declared for edge in step.inputs):
        yield line(("declared", "dim"))
    if step.status == "unknown":
        yield line((f"unknown: {step.cause}", "yellow"))
    if step.may_read:
        yield line((f"may read any column of {', '.join(step.may_read)}", "yellow"))
    if step.chosen_by:
        choosers = ", ".join(f"{chooser.column} ({', '.join(chooser.roles)})" for chooser in step.chosen_by)
        yield line((f"chosen by {choosers}", "dim"))
    if earlier := len(step.batches[:-MAX_BATCHES]):
        yield line((f"{earlier:,} earlier, and:", "dim"))
    for batch in step.batches[-MAX_BATCHES:]:
        when = f"{counted(batch.rows, 'row')}, {batch.loaded_at:%Y-%m-%d}"
        yield line(f'batch {batch.batch}: "{batch.header}" in {batch.file}', (when, "dim"))
