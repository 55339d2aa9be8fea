"""The pieces that the Catalog's answers are printed with."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

MAX_GUIDES = 30
MAX_NOTICES = 5


@dataclass(frozen=True)
class Row:
    """Text that wraps to the right of an indent, or of a tree's guide lines."""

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


def line(*pieces: str | tuple[str, str]) -> Text:
    """Joins pieces of text, each with an optional style. Control characters could steer the terminal, so they go."""
    styled = (piece if isinstance(piece, tuple) else (piece, "") for piece in pieces)
    return Text("  ", overflow="fold").join(Text(_printable(text), style) for text, style in styled if text)


def indented(text: Text, spaces: int) -> Row:
    return Row(" " * spaces, " " * spaces, text)


def tags_of(tags: Iterable[str]) -> tuple[str, str]:
    return " ".join(f"#{tag}" for tag in tags), "magenta"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def notices(messages: Sequence[str]) -> list[Text]:
    shown = list(messages[:MAX_NOTICES])
    if len(messages) > MAX_NOTICES:
        shown.append(f"{len(messages) - MAX_NOTICES} more notices are in --json.")
    return [Text(), *(line((f"! {message}", "yellow")) for message in shown)] if shown else []


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else "\ufffd" for c in " ".join(text.split()))
