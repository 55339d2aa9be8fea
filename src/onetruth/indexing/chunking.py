"""Cuts a section into chunks, along its paragraphs, so that an edit changes only the chunks that hold it."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from onetruth.config.search import Chunking

# Close to what WordPiece and BPE make of a text. It needs no model, so chunks are the same with any, and with none.
_TOKEN = re.compile(r"[a-zA-Z]{1,8}|-{1,8}|[0-9]{1,3}|[\u00c0-\u052f]{1,3}|\S")
_BREAKS = (re.compile(r"\n+"), re.compile(r"(?<=[.!?;])\s+|(?<=[。！？])"), re.compile(r"\s+"), re.compile(r".{16}"))


@dataclass(frozen=True)
class Paragraph:
    text: str
    page: int | None = None
    is_table: bool = False


@dataclass(frozen=True)
class Cut:
    text: str
    page: int | None
    passage: int
    """Which part of the section it lies in."""


@dataclass(frozen=True)
class _Piece:
    text: str
    page: int | None
    repeated: int = 0
    """How much of its start the piece before it holds too: an overlap, or a table's header."""
    joiner: str = "\n\n"


def tokens_in(text: str) -> int:
    return len(_TOKEN.findall(text))


def cut_section(paragraphs: Sequence[Paragraph], sizes: Chunking) -> tuple[list[Cut], list[str]]:
    """The chunks, and the parts of the section that a hit returns: one, unless it is longer than `section_tokens`."""
    cuts: list[Cut] = []
    parts: list[str] = []
    length = 0
    for piece in _pieces(paragraphs, sizes):
        fresh = piece.text[piece.repeated :]
        if not parts or length + tokens_in(fresh) > sizes.section_tokens:
            parts.append(piece.text)
            length = tokens_in(piece.text)
        else:
            parts[-1] += piece.joiner + fresh
            length += tokens_in(fresh)
        cuts.append(Cut(piece.text.strip(), piece.page, len(parts) - 1))
    return cuts, [part.strip() for part in parts]


def _pieces(paragraphs: Sequence[Paragraph], sizes: Chunking) -> Iterator[_Piece]:
    """A chunk has one page to cite, so none runs over a page's end."""
    counts = [tokens_in(each.text) for each in paragraphs]
    alone = [each.is_table or count > sizes.tokens for each, count in zip(paragraphs, counts, strict=True)]
    start = 0
    for end, each in enumerate(paragraphs, 1):
        if end < len(paragraphs) and not (alone[end - 1] or alone[end] or paragraphs[end].page != each.page):
            continue
        if counts[end - 1] > sizes.tokens:
            yield from _table_rows(each, sizes) if each.is_table else _windows(each, sizes)
        else:
            texts = [one.text for one in paragraphs[start:end]]
            for group in _groups(texts, counts[start:end], sizes.tokens):
                yield _Piece("\n\n".join(texts[group.start : group.stop]), each.page)
        start = end


def _groups(texts: Sequence[str], counts: Sequence[int], most: int) -> Iterator[range]:
    """Runs that fit. A hash of how a text begins says where to cut: filling each in turn would move later cuts."""
    ranks = [zlib.crc32(text[:24].encode()) for text in texts]
    waiting = [range(len(texts))]
    while waiting:
        run = waiting.pop()
        if len(run) == 1 or sum(counts[run.start : run.stop]) <= most:
            yield run
        else:
            middle = (run.start + run.stop) / 2
            cut = min(run[1:], key=lambda place: (ranks[place], abs(place - middle)))
            waiting += [range(cut, run.stop), range(run.start, cut)]


def _table_rows(table: Paragraph, sizes: Chunking) -> Iterator[_Piece]:
    """Each piece has the header. A row that is too long even alone is cut as a paragraph would be."""
    lines = table.text.split("\n")
    header, rows = "".join(f"{line}\n" for line in lines[:2]), lines[2:]
    if not rows or tokens_in(header) > sizes.section_tokens:
        yield from _windows(table, sizes)
        return
    room = max(sizes.tokens - tokens_in(header), sizes.tokens // 2)
    joiner, repeated = "\n\n", 0
    for group in _groups(rows, list(map(tokens_in, rows)), room):
        body = Paragraph("\n".join(rows[group.start : group.stop]), table.page)
        for number, part in enumerate(_windows(body, sizes.model_copy(update={"tokens": room, "overlap": 0}))):
            yield _Piece(header + part.text, table.page, repeated, "" if number else joiner)
            joiner, repeated = "\n", len(header)


def _windows(paragraph: Paragraph, sizes: Chunking) -> Iterator[_Piece]:
    """Pieces of about one size, cut between sentences where there are any. Each repeats the end of the last."""
    total = tokens_in(paragraph.text)
    if total <= sizes.tokens:
        yield _Piece(paragraph.text, paragraph.page)
        return
    room = sizes.tokens - sizes.overlap
    aim = total / -(-total // room)
    bodies, length = [""], 0
    for atom in _atoms(paragraph.text, room, 0):
        count = tokens_in(atom)
        if length and (length + count > room or length >= aim):
            bodies.append("")
            length = 0
        bodies[-1] += atom
        length += count
    yield _Piece(bodies[0], paragraph.page)
    for before, body in pairwise(bodies):
        overlap = _ending(before, sizes.overlap)
        yield _Piece(overlap + body, paragraph.page, len(overlap), "")


def _atoms(text: str, most: int, depth: int) -> Iterator[str]:
    """Joined, they give the text again."""
    if depth == len(_BREAKS) or tokens_in(text) <= most:
        yield text
        return
    ends = [found.end() for found in _BREAKS[depth].finditer(text)]
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        yield from _atoms(text[start:end], most, depth + 1) if end > start else ()


def _ending(text: str, most: int) -> str:
    """Its last words, or where it has no spaces, its last tokens."""
    starts = [found.start() for found in _TOKEN.finditer(text)][-most:] if most else []
    words = [start for start in starts if text[start - 1 : start].isspace()]
    return text[(words or starts)[0] :] if starts else ""
