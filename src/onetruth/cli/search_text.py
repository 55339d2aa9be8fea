"""Hits and their scores, for a person."""

import shutil
import textwrap
from collections.abc import Iterator

from rich.console import Group, RenderableType

from onetruth.cli.answer_text import receipt_text
from onetruth.cli.pieces import table, text, warning_lines
from onetruth.search.results import Evaluation, Hit, SearchResult
from onetruth.words import counted, some

_MOST_LINES = 10
_WIDEST = 110


def search_text(result: SearchResult) -> RenderableType:
    lines = [line for number, hit in enumerate(result.hits, 1) for line in _hit(number, hit)]
    lines.append(text((f"{counted(len(result.hits), 'hit')} ({result.mode})", "dim")))
    if result.related:
        lines.append(text((f"Also sought, through the graph: {some(result.related)}", "dim")))
    return Group(*lines, receipt_text(result.receipt))


def evaluation_text(result: Evaluation) -> RenderableType:
    rows = [
        (
            f"{each.mode} (in use)" if each.mode == result.mode else each.mode,
            *(f"{score:.3f}" for score in (each.recall, each.ndcg, each.precision)),
            "-" if each.answered is None else f"{each.answered:.0%}",
        )
        for each in result.scores
    ]
    names = ("search", *(f"{name}@{result.limit}" for name in ("recall", "nDCG", "precision")), "answers found")
    head = (
        f"{counted(len(result.questions), 'question')} on {counted(result.chunks, 'chunk')} of release {result.release}"
    )
    lines = [text((head, "bold")), table(names, rows, range(1, 5))]
    short = sorted((each for each in result.questions if each.missed or each.answered is False), key=lambda q: q.ndcg)
    for question in short[:_MOST_LINES]:
        fault = f"misses {some(question.missed, 3)}" if question.missed else "no cited passage holds the answer"
        lines.append(text((f"{question.name}: ", "bold"), fault, indent=2))
    if len(short) > _MOST_LINES:
        lines.append(text((f"and {len(short) - _MOST_LINES:,} more, in --json", "dim"), indent=2))
    return Group(*lines, *warning_lines(result.warnings[:_MOST_LINES], indent=2))


def _hit(number: int, hit: Hit) -> Iterator[RenderableType]:
    place = f"  page {hit.page}" if hit.page else ""
    yield text((f"{number}. {hit.document}", "bold"), place, (f"  version {hit.version}", "dim"))
    if heading := hit.section or hit.title:
        yield text((heading, "cyan"), indent=3)
    width = min(shutil.get_terminal_size().columns, _WIDEST) - 4
    wrapped = (line if line.startswith("|") else textwrap.fill(line, width) for line in hit.excerpt.split("\n"))
    yield text("\n".join(filter(None, wrapped)), indent=3)
    yield text()
