"""Reads HTML, Markdown and plain text."""

import codecs
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from onetruth.ingest.documents.elements import Block, Kind, Parsed, Unreadable, table_text

_UNSEEN = {"script", "style", "template", "noscript", "nav", "svg", "title", "select", "iframe"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
# These may be left open, so that no end tag would tell where a hidden one stops.
_OPEN_ENDED = {"p", "li", "dt", "dd", "tr", "td", "th", "tbody", "thead", "tfoot", "option", "body", "html", "head"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "ol", "p", "pre"),
    *("section", "summary", "ul", "h1", "h2", "h3", "h4", "h5", "h6"),
}
_MARKS = ((codecs.BOM_UTF32_LE, "utf-32"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
_WIDEST_SPAN = 200


def read_text(content: bytes) -> Parsed:
    paragraphs = re.split(r"\n\s*\n|\f", _decoded(content))
    return Parsed([Block("paragraph", text) for text in paragraphs])


def read_markdown(content: bytes) -> Parsed:
    from markdown_it import MarkdownIt

    text, title = _decoded(content), None
    if matter := re.match(r"---\n([\w-]+:.*?)\n(?:---|\.\.\.)(?:\n|$)", text, re.DOTALL):
        named = re.search(r"^title: *(.+)$", matter[1], re.MULTILINE)
        text, title = text[matter.end() :], named[1].strip().strip("\"'") if named else None
    # With no definitions of links, a footnote stays the text that it is.
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(re.sub(r"(?m)^\[\^", r"\n\\[^", text))
    return Parsed(_Walk.of(page).blocks, title)


def read_html(content: bytes) -> Parsed:
    declared = re.search(rb"<meta[^>]+charset=[\"']?([\w-]+)", content[:4096], re.IGNORECASE)
    walk = _Walk.of(_decoded(content, declared[1].decode() if declared else None))
    return Parsed(walk.blocks, walk.title)


def _decoded(content: bytes, declared: str | None = None) -> str:
    marked = next((name for mark, name in _MARKS if content.startswith(mark)), None)
    for encoding in [marked] if marked else filter(None, ("utf-8-sig", declared)):
        try:
            return _as_text(content.decode(encoding))
        except (UnicodeError, LookupError):
            continue
    # Another script, read as Windows-1252, comes out as runs of accented letters.
    if not marked and not re.search(rb"[\x80-\xff]{4}|[\x81\x8d\x8f\x90\x9d]|[\xc2\xc3][\x80-\xbf]", content):
        return _as_text(content.decode("cp1252"))
    raise Unreadable("is in an encoding that cannot be told. Save it as UTF-8.")


def _as_text(text: str) -> str:
    if "\0" in text:
        raise Unreadable("is damaged, or is no text: it holds zero bytes. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@dataclass
class _Table:
    cells: dict[tuple[int, int], list[str]] = field(default_factory=dict)
    """A cell that spans several places is in each."""
    row: int = -1
    column: int = 0
    open: list[str] | None = None

    def start_cell(self, rows: int, columns: int) -> None:
        self.row, self.open = max(self.row, 0), []
        while (self.row, self.column) in self.cells:
            self.column += 1
        for down in range(rows):
            self.cells.update({(self.row + down, self.column + across): self.open for across in range(columns)})

    def rows(self) -> list[list[str]]:
        width = 1 + max((column for _, column in self.cells), default=0)
        return [["".join(self.cells.get((row, at), ())) for at in range(width)] for row in range(self.row + 1)]


class _Walk(HTMLParser):
    """Keeps all the text that a browser would show, whether or not a paragraph holds it."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self.title: str | None = None
        self._text: list[str] = []
        self._kind: Kind = "paragraph"
        self._level = 0
        self._tables: list[_Table] = []
        self._unseen: list[str] = []

    @classmethod
    def of(cls, page: str) -> "_Walk":
        walk = cls()
        walk.feed(page)
        walk.close()
        while walk._tables:
            walk._end_table()
        walk._end_block()
        return walk

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given, table = dict(attrs), self._tables[-1] if self._tables else None
        if self._unseen:
            self._unseen += [tag] * (tag == self._unseen[0])
        elif tag in _UNSEEN or (_is_hidden(given) and tag not in _VOID | _OPEN_ENDED):
            self._unseen.append(tag)
        elif tag == "table":
            self._end_block()
            self._tables.append(_Table())
        elif table and tag == "tr":
            table.row, table.column, table.open = table.row + 1, 0, None
        elif table and tag in ("td", "th"):
            table.start_cell(_span(given.get("rowspan")), _span(given.get("colspan")))
        elif tag in ("br", "img"):
            self.handle_data("\n" if tag == "br" else f" {given.get('alt') or ''} ")
        elif tag in ("sup", "s", "del"):
            # Without a mark, 10 to the 6th would read as 106, and a struck price as the price.
            self.handle_data("^" if tag == "sup" else "~~")
        elif tag in _BLOCKS:
            self._start_block(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            if tag == self._unseen[0]:
                self._unseen.pop()
        elif self._tables and tag == "table":
            self._end_table()
        elif self._tables and tag in ("td", "th", "tr"):
            self._tables[-1].open = None
        elif tag in ("s", "del"):
            self.handle_data("~~")
        elif tag in _BLOCKS:
            self._start_block("")

    def handle_data(self, data: str) -> None:
        if self._unseen == ["title"]:
            self.title = (self.title or "") + data
        elif not self._unseen:
            cell = self._cell()
            (self._text if cell is None else cell).append(data)

    def _cell(self) -> list[str] | None:
        return next((table.open for table in reversed(self._tables) if table.open is not None), None)

    def _start_block(self, tag: str) -> None:
        is_heading = bool(re.fullmatch("h[1-6]", tag))
        if (cell := self._cell()) is not None:
            cell.append(" ")
        elif not (tag in ("p", "div") and not "".join(self._text).strip()):  # an item's first paragraph is the item
            self._end_block()
            self._kind = "heading" if is_heading else {"li": "list_item", "pre": "code"}.get(tag, "paragraph")  # type: ignore[assignment]
            self._level = int(tag[1]) if is_heading else 0

    def _end_block(self) -> None:
        if (text := "".join(self._text)).strip():
            self.blocks.append(Block(self._kind, text, level=self._level))
        self._text, self._kind = [], "paragraph"

    def _end_table(self) -> None:
        rows = self._tables.pop().rows()
        if (outer := self._cell()) is not None:
            outer.append(f" {'; '.join(', '.join(filter(str.strip, row)) for row in rows)} ")
        else:
            self._end_block()
            self.blocks.append(Block("table", table_text(rows)))


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    return "hidden" in attributes or bool(re.search(r"display\s*:\s*none", attributes.get("style") or ""))


def _span(given: str | None) -> int:
    return min(max(int(given), 1), _WIDEST_SPAN) if given and re.fullmatch("[0-9]{1,9}", given) else 1
