"""Takes a list or mapping apart into its items and what stands between them, and puts it together again."""

import re
from dataclasses import dataclass, replace

from onetruth.config.editing_nodes import Node, column, line_end

_SKIPPED = r"(?:\s|#[^\r\n]*+)*+"
_TO_CONTENT = re.compile(r"(?:\s|[#][^\r\n]*+|[&!]\S*+)*+")
_GAP = re.compile(rf"(?:(?P<before>{_SKIPPED}),)?(?P<remark>[ \t]*#[^\r\n]*)?(?P<lead>.*)", re.DOTALL)


@dataclass(frozen=True)
class Piece:
    """An item of a list, or a key with its value."""

    text: str
    start: int = -1
    """Where its text starts in the file. A new piece has no place yet."""
    lead: str = ""
    """The line breaks, comments and indentation before it."""
    remark: str = ""
    """In flow style, the comment after its comma."""


class Layout:
    def __init__(self, text: str, node: Node, newline: str) -> None:
        self._flow, self._newline = node.flow, newline
        self.pieces: list[Piece] = []
        self._closing, self._last_comma = "", ""
        content = _content(text, node.start)
        self._opening = text[node.start : content + node.flow]
        if node.kind == "list":
            spans = [(child.start, child.end) for child in node.children]
        else:
            spans = [(key.start, max(key.end, value.end)) for key, value in node.pairs()]
        if node.flow:
            self._split_flow(text, spans, content + 1, node.end)
        else:
            self._split_block(text, spans, content)
        self.indent = column(text, self.pieces[-1].start if self.pieces else content)

    def _split_block(self, text: str, spans: list[tuple[int, int]], position: int) -> None:
        for _, end in spans:
            start = _content(text, position)
            self.pieces.append(Piece(text[start : line_end(text, end)], start, text[position:start]))
            position = line_end(text, end)

    def _split_flow(self, text: str, spans: list[tuple[int, int]], position: int, last: int) -> None:
        for start, end in [*spans, (last - 1, last)]:
            gap = _GAP.match(text[position:start])
            assert gap
            remark, before = gap["remark"] or "", gap["before"] or ""
            lead = (before if "#" in before else "") + gap["lead"]
            if self.pieces:
                self.pieces[-1] = replace(self.pieces[-1], remark=remark)
            else:
                self._opening += remark
            self.pieces.append(Piece(text[start:end], start, lead))
            self._last_comma = "" if gap["before"] is None else ","
            position = end
        bracket = self.pieces.pop()
        self._closing = bracket.lead + bracket.text

    def joined(self, pieces: list[Piece | None], removed: set[int]) -> str:
        """The text with these pieces in place of its own. Those at the places `removed` leave their comments."""
        written, comments = self._opening, ""
        kept = [piece for piece in pieces if piece and piece.start not in removed]
        is_first, remark = True, "#" in self._opening and self._flow
        for piece in filter(None, pieces):
            if piece.start in removed:
                comments += piece.lead.rstrip() if "#" in piece.lead else ""
                continue
            lead = comments + (piece.lead if piece.start >= 0 else self._usual_lead())
            if is_first and not self._flow:
                lead = lead.lstrip()
            elif is_first and "#" not in lead and self.pieces and "#" not in self.pieces[0].lead:
                lead = self.pieces[0].lead
            elif is_first and not self.pieces:
                lead = ""
            elif not is_first and not lead:
                lead = self._usual_lead()
            written += self._after(remark or bool(comments), lead, comments) + piece.text
            if self._flow:
                written += (self._last_comma if piece is kept[-1] else ",") + piece.remark
            is_first, remark, comments = False, bool(piece.remark), ""
        if not self._flow:
            return written + comments
        return written + self._after(remark or bool(comments), comments + self._closing, comments)

    def _after(self, is_comment: bool, lead: str, comments: str) -> str:
        """`lead`, with a line break where what follows would otherwise become part of a comment."""
        rest = lead[len(comments) :]
        if not self._flow or not is_comment or rest.lstrip(" \t").startswith(("\r", "\n")):
            return lead
        return comments + self._newline + " " * self.indent + rest.lstrip(" ")

    def _usual_lead(self) -> str:
        last = self.pieces[-1].lead if self.pieces else ""
        if self._flow:
            return self._newline + last.splitlines()[-1] if "\n" in last and last[-1] != "\n" else " "
        spaced = len(self.pieces) > 1 and all(re.match(r"(\r?\n){2}", piece.lead) for piece in self.pieces[1:])
        return self._newline * (1 + spaced) + " " * self.indent


def _content(text: str, position: int) -> int:
    """Past any space, comments, anchor and tag."""
    skipped = _TO_CONTENT.match(text, position)
    return skipped.end() if skipped else position
