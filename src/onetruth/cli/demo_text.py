"""The example's run, its answer and what to try next, for a person."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from rich.console import Group, RenderableType

from onetruth.cli.answer_text import receipt_text
from onetruth.cli.pieces import table, text
from onetruth.cli.run_text import run_text
from onetruth.cli.terminal import printable
from onetruth.project.example import Demo


def demo_text(demo: Demo) -> RenderableType:
    folder = _from_here(demo.folder)
    if demo.written:
        opening = f"Wrote the example to {folder}: an invented company that sells research and data."
    else:
        opening = f"The example is in {folder} already, and its files are as you left them."
    parts = [text(opening), text(), run_text(demo.run)]
    if demo.receipt:
        parts += [text(), text((demo.question, "bold")), text((demo.query, "dim"), indent=2), text()]
        parts += [table(demo.columns, demo.rows, right=range(1, len(demo.columns))), text(), receipt_text(demo.receipt)]
    return Group(*parts)


def suggestion_lines(demo: Demo) -> Iterator[str]:
    """Plain lines, because a command that was wrapped to fit the screen cannot be pasted."""
    start = [*_program(), *([] if demo.folder == Path.cwd() else ["-C", _from_here(demo.folder)])]
    yield "\nTry next:\n"
    for suggestion in demo.suggestions:
        yield f"  # {suggestion.purpose}\n"
        yield f"  {printable(shlex.join([*start, *suggestion.arguments]))}\n"
    yield "\nTo open the catalog site, start the server and follow the link that it prints:\n"
    yield f"  {printable(shlex.join([*start, 'serve']))}\n"


def _program() -> list[str]:
    """How to start this very program again. After `make demo`, for one, it is not on the PATH."""
    started = Path(sys.argv[0])
    if started.name == "__main__.py":
        return [sys.executable, "-m", "onetruth"]
    found = shutil.which("onetruth")
    return ["onetruth" if found and Path(found).resolve() == started.resolve() else sys.argv[0]]


def _from_here(folder: Path) -> str:
    return str(folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder)
