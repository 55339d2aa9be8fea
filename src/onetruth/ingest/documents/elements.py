"""What a parser finds in a document, and the sections that its headings make."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from onetruth.config.search import SECTION_JOINER

Kind = Literal["heading", "paragraph", "list_item", "table", "code"]
Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# A heading is repeated in every element of its section.
_LONGEST_HEADING = 300
_NO_TITLE = re.compile(r"untitled.*|(powerpoint presentation|word document)|microsoft \w+ - .*", re.IGNORECASE)


class Unreadable(Exception):
    """Its message reads on from "the document", and quotes none of it."""


class Block(NamedTuple):
    kind: Kind
    text: str
    page: int | None = None
    level: int = 0
    """A heading's depth. One closes every open section of its own depth or more."""
    box: Box | None = None


@dataclass(frozen=True)
class Parsed:
    blocks: list[Block]
    title: str | None = None
    """As the file's properties give it."""
    notes: list[str] = field(default_factory=list)
    opens_with_title: bool = True
    """Whether its first heading can be its title."""


class Element(NamedTuple):
    kind: Kind
    page: int | None
    section_number: int
    section: str
    text: str


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).translate(_LIGATURES)


def letters_of(text: str) -> str:
    return re.sub(r"[\W_]", "", clean(text)).lower()


def table_text(rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table, without the rows and columns that are empty. Its first row stands as the header."""
    filled = [cells for row in rows if any(cells := [one_line(cell).replace("|", "\\|") for cell in row])]
    used = sorted({place for row in filled for place, cell in enumerate(row) if cell})
    lines = ["| " + " | ".join(row[place] if place < len(row) else "" for place in used) + " |" for row in filled]
    return "\n".join([*lines[:1], "|" + " --- |" * len(used), *lines[1:]]) if lines else ""


def elements_of(blocks: Iterable[Block]) -> Iterator[Element]:
    """A section runs from a heading to the next one. Before the first heading, its number is 0."""
    path: list[tuple[int, str]] = []
    number = 0
    for kind, raw, page, level, _ in blocks:
        text = clean(raw).strip("\n") if kind in ("table", "code") else one_line(raw)
        if not text.strip():
            continue
        if kind == "heading" and len(text) > _LONGEST_HEADING:
            kind = "paragraph"
        if kind == "heading":
            path = [*(above for above in path if above[0] < level), (level, text)]
            number += 1
        yield Element(kind, page, number, SECTION_JOINER.join(name for _, name in path), text)


def title_of(parsed: Parsed) -> str | None:
    """A heading that opens the document and outranks the rest comes first: properties are often a template's."""
    blocks = [block for block in parsed.blocks if one_line(block.text)]
    headings = [b for b in blocks if b.kind == "heading" and len(one_line(b.text)) <= _LONGEST_HEADING]
    opens = parsed.opens_with_title and headings and headings[0] is blocks[0]
    if opens and all(other.level > headings[0].level for other in headings[1:]):
        return one_line(headings[0].text)
    said = one_line(parsed.title or "")[:_LONGEST_HEADING]
    return None if not said or _NO_TITLE.fullmatch(said) else said
