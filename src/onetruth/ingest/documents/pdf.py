"""Reads a PDF. PDFium checks it, finds the headings that xberg misses, and stands in for a page that it loses."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from onetruth.config.search import DocumentLimits
from onetruth.ingest.documents.elements import Block, Parsed, Unreadable, clean, letters_of
from onetruth.ingest.documents.office import blocks_of, extract, require_pages
from onetruth.ingest.documents.ruled_tables import ruled_tables, with_tables
from onetruth.words import counted

_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.?\s+\D")
_BOLD = re.compile(rb"bold|black|heavy|demi|medi\b|cmbx|sfbx", re.IGNORECASE)
_ITALIC = re.compile(rb"italic|oblique|-it$|cmti", re.IGNORECASE)
_LONGEST_HEADING, _MOST_LINES = 100, 3
_LARGER = 1.14
# A scan's page may carry a stamp or a page number as text.
_FEWEST_LETTERS = 25
_LEAST_KEPT = 0.8


class _Line(NamedTuple):
    text: str
    size: float
    is_bold: bool
    is_italic: bool


def read_pdf(content: bytes, limits: DocumentLimits) -> Parsed:
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(content)
        require_pages(len(pdf), limits)
        lines = {number: _lines(page) for number, page in enumerate(pdf, 1)}
        scanned = [number for number, held in lines.items() if _is_scanned(pdf[number - 1], held)]
        bookmarks = list(_bookmarks(pdf))
        tables = {number: ruled_tables(page, number) for number, page in enumerate(pdf, 1)}
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Unreadable("is encrypted. Deliver it without its password.") from None
        raise Unreadable("is damaged: it does not open as a PDF. Deliver it again.") from None
    if b"%%EOF" not in content.rstrip(b"\0 \r\n")[-4096:]:
        raise Unreadable("is damaged: it is cut off. Deliver it again.")
    if scanned and not any(held for number, held in lines.items() if number not in scanned):
        raise Unreadable("is scanned: its pages are pictures, with no text. Give it a text layer with an OCR tool.")

    document = extract(content, "application/pdf")
    found: dict[int, list[Block]] = {number: [] for number in lines}
    for block in blocks_of(document):
        found.setdefault(block.page or 1, []).append(block)
    headings = _Headings(lines, bookmarks)
    pages = (_whole(with_tables(found[number], tables[number]), held, number) for number, held in lines.items())
    blocks = [block for page in pages for block in headings.mended(page)]
    listed = ", ".join(map(str, scanned[:10])) + ", …" * (len(scanned) > 10)
    notes = [f"no text was read from {counted(len(scanned), 'scanned page')}: {listed}"] if scanned else []
    return Parsed(blocks, document.metadata.title, notes)


def _lines(page: Any) -> list[_Line]:
    """Each line, with the type that its first and last letters share."""
    import ctypes

    from pypdfium2 import raw

    text, name, matrix = page.get_textpage(), ctypes.create_string_buffer(256), raw.FS_MATRIX()

    def style(place: int) -> tuple[float, bool, bool]:
        index = raw.FPDFText_GetCharIndexFromTextIndex(text, place)
        name.value = b""
        raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
        raw.FPDFText_GetMatrix(text, index, matrix)
        size = raw.FPDFText_GetFontSize(text, index) * (matrix.c**2 + matrix.d**2) ** 0.5
        return round(size, 1), bool(_BOLD.search(name.value)), bool(_ITALIC.search(name.value))

    found = []
    for line in re.finditer(r"\w(?:[^\r\n]*\w)?([^\r\n]*)", text.get_text_range()):
        first, last = style(line.start()), style(line.start(1) - 1)
        found.append(_Line(clean(line[0]).strip(), min(first[0], last[0]), first[1] and last[1], first[2] and last[2]))
    return found


def _is_scanned(page: Any, lines: list[_Line]) -> bool:
    from pypdfium2 import raw

    if sum(len(line.text) for line in lines) >= _FEWEST_LETTERS:
        return False
    bounds = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > page.get_width() * page.get_height() * (0.5 if lines else 0))


def _bookmarks(pdf: Any) -> Iterator[tuple[int, str, int]]:
    for mark in pdf.get_toc():
        if (place := mark.get_dest()) and (index := place.get_index()) is not None:
            yield index + 1, mark.get_title(), mark.level + 1


def _whole(blocks: list[Block], lines: list[_Line], page: int) -> list[Block]:
    """Adds the lines that are missing, where those are more than a running header would be."""
    have = Counter(letters_of(" ".join(block.text for block in blocks)))
    want = Counter(letters_of(" ".join(line.text for line in lines)))
    if (have & want).total() >= want.total() * _LEAST_KEPT or (want - have).total() < 4 * _FEWEST_LETTERS:
        return blocks or ([Block("paragraph", " ".join(line.text for line in lines), page)] if lines else [])
    kept = letters_of(" ".join(block.text for block in blocks))
    return [
        *blocks,
        Block("paragraph", " ".join(line.text for line in lines if letters_of(line.text) not in kept), page),
    ]


class _Headings:
    """A heading is a line that a bookmark names, or a short one in larger, bold or capitalized italic type."""

    def __init__(self, lines: dict[int, list[_Line]], bookmarks: list[tuple[int, str, int]]) -> None:
        every = [line for held in lines.values() for line in held]
        styles = Counter[tuple[float, bool]]()
        for line in every:
            styles[line.size, line.is_bold] += len(line.text)
        self._body, self._is_body_bold = max(styles, key=styles.__getitem__, default=(0.0, False))
        self._lines = {number: {letters_of(line.text): line for line in held} for number, held in lines.items()}
        self._marked = {(page, letters_of(_unnumbered(title))): level for page, title, level in bookmarks}
        self._sizes = sorted({round(line.size) for line in every if self._stands_out(line)}, reverse=True)
        self._repeats = Counter(letters for held in self._lines.values() for letters in held)
        self._pages = len(lines)
        self._first_words = {
            page: {letters_of(line.text.split()[0]) for line in held if line.text and self._may_be_one(page, line)}
            for page, held in lines.items()
        }

    def mended(self, blocks: list[Block]) -> list[Block]:
        """A page's blocks, with the headings that lay in its paragraphs, and each heading in one piece."""
        mended: list[Block] = []
        for block in (part for each in blocks for part in self._split(each) if part.text.strip()):
            if mended and self._continues(mended[-1], block):
                mended[-1] = mended[-1]._replace(text=f"{mended[-1].text} {block.text}")
            else:
                mended.append(block)
        return mended

    def _continues(self, before: Block, block: Block) -> bool:
        """Whether they are lines of one heading. In the type of the text, the second is more likely a subheading."""
        if not (before.kind == block.kind == "heading" and before.level == block.level) or _NUMBERED.match(block.text):
            return False
        page = block.page or 1
        line = self._lines[page].get(letters_of(block.text))
        is_marked = (page, letters_of(_unnumbered(block.text))) in self._marked
        return line is not None and line.size >= self._body * _LARGER and not is_marked

    def _split(self, block: Block) -> Iterator[Block]:
        page, text, done = block.page or 1, block.text, 0
        if block.kind == "heading":
            starts = (line for key, line in self._lines[page].items() if key and letters_of(text).startswith(key))
            line = max(starts, key=lambda each: len(each.text), default=None)
            # Beside a table in small type, xberg takes plain sentences for headings.
            is_sentence = text.endswith(".") and not (line and line.is_bold) and not _NUMBERED.match(text)
            level = self._level(page, line._replace(text=text)) if line else 100
            yield block._replace(kind="paragraph") if is_sentence else block._replace(level=level)
            return
        for word in re.finditer(r"(?:^|(?<=[.!?:] ))\S+", text) if block.kind in ("paragraph", "list_item") else ():
            start = word.start()
            may_open = start >= done and letters_of(word[0]) in self._first_words[page]
            if may_open and (found := self._opening(page, text[start:])):
                yield block._replace(text=text[done:start])
                done = start + found[1]
                yield Block("heading", text[start:done], page, self._level(page, found[0]))
        yield block._replace(text=text[done:])

    def _opening(self, page: int, text: str, depth: int = 1) -> tuple[_Line, int] | None:
        """The heading that `text` begins with, and where it ends."""
        for word in re.finditer(r"\S+", text[: _LONGEST_HEADING + 20]):
            line = self._lines[page].get(letters := letters_of(text[: word.end()]))
            if line is None or (self._pages > 3 and self._repeats[letters] > self._pages / 2):
                continue
            if (page, letters_of(_unnumbered(line.text))) in self._marked:
                return line, word.end()
            is_caption = re.match(r"(?i)(fig(ure)?|tab(le)?)\.?\s*\d", line.text) or line.text.endswith((".", ",", ";"))
            goes_on = text[word.end() :].lstrip()[:1].islower()
            if self._stands_out(line) and not is_caption:
                more = self._opening(page, text[word.end() :], depth + 1) if goes_on and depth < _MOST_LINES else None
                if not goes_on or (more and more[0][1:] == line[1:]):
                    return line, word.end() + (more[1] if more else 0)
        return None

    def _may_be_one(self, page: int, line: _Line) -> bool:
        return self._stands_out(line) or (page, letters_of(_unnumbered(line.text))) in self._marked

    def _stands_out(self, line: _Line) -> bool:
        is_italic = line.is_italic and line.text.istitle() and line.size >= self._body * 0.97
        is_bold = line.is_bold and not self._is_body_bold and line.size >= self._body * 0.97
        is_short = len(line.text) <= _LONGEST_HEADING and sum(map(str.isalpha, line.text)) >= 3
        return is_short and (is_bold or is_italic or line.size >= self._body * _LARGER)

    def _level(self, page: int, line: _Line) -> int:
        """Larger type outranks smaller. In the same type, the bookmarks or the numbering decide."""
        numbered = _NUMBERED.match(line.text)
        depth = self._marked.get((page, letters_of(_unnumbered(line.text)))) or (
            numbered[1].count(".") + 1 if numbered else 0
        )
        return 10 * sum(size > round(line.size) for size in self._sizes) + min(
            depth or 8 + (line.is_italic and not line.is_bold), 9
        )


def _unnumbered(text: str) -> str:
    return re.sub(r"^\s*[\d.]+\s+", "", text)
