"""The graph's answers, for a person and as JSON."""

import json
from collections.abc import Iterator

from rich.console import Group, RenderableType

from onetruth.access.answer_data import json_lines
from onetruth.cli.answer_text import answer_text, receipt_text
from onetruth.cli.pieces import text
from onetruth.graph.asking import GraphAnswer
from onetruth.graph.exporting import Export
from onetruth.graph.outline import Outline
from onetruth.words import counted, some


def graph_text(found: GraphAnswer | Outline, whole: bool) -> RenderableType:
    if isinstance(found, Outline):
        return Group(*_outline_lines(found))
    start = [text(("From ", "dim"), found.start.label or "", (f" ({found.start.id})", "dim"))] if found.start else []
    return Group(*start, answer_text(found, whole, more="--json"), receipt_text(found.receipt))


def rdf_text(found: Export) -> RenderableType:
    left_out = (text((f"! {name} is left out: {cause}.", "yellow")) for name, cause in found.left_out.items())
    wrote = text(f"Wrote {counted(found.triples, 'triple')} to {found.file}")
    return Group(wrote, *left_out, receipt_text(found.receipt))


def answer_json(answer: GraphAnswer) -> Iterator[str]:
    own = {"entity": answer.entity, "start": answer.start and answer.start.model_dump(), "sql": answer.sql}
    pieces = json_lines(answer)
    yield f"{json.dumps(own)[:-1]}, {next(pieces)[1:]}"
    yield from pieces


def _outline_lines(outline: Outline) -> Iterator[RenderableType]:
    if not outline.entities:
        yield text("The graph has nothing to show. It is made by a run, from the relationships under governance/.")
    for entity in outline.entities:
        yield text((entity.name, "bold"), (f"  {some(entity.properties, 12)}", "dim"))
        width = max((len(step.name) for step in entity.steps), default=0)
        for step in entity.steps:
            yield text((step.name.ljust(width), "cyan"), f" → {step.to}", (f"  {step.type}", "dim"), indent=2)
