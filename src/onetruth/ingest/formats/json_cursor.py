"""Walks a JSON document of any size, holding one value at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from onetruth.errors import Refusal
from onetruth.ingest.formats.limits import MAX_NESTING, MAX_RECORD, too_deep, too_long

CHUNK = 2**18
_SPACE = re.compile(r"[ \t\r\n]*")
_BEFORE_OBJECT = re.compile(r"[ \t\r\n]*,[ \t\r\n]*(?=\{)")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_BRACKET = re.compile(r"[\[\]{}]")
# Only a value's extent and keys are wanted, so numbers are not converted.
_DECODER = json.JSONDecoder(parse_int=len, parse_float=len, strict=False)


def check_nesting(record: str, line: int) -> None:
    if len(record) > MAX_NESTING and record.count("[") + record.count("{") > MAX_NESTING:
        depth = 0
        for bracket in _BRACKET.findall(_STRING.sub("", record)):
            depth += 1 if bracket in "[{" else -1
            if depth > MAX_NESTING:
                raise too_deep(line)


class Cursor:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._buffer, self._at = "", 0
        self._line, self._counted = 1, 0

    @property
    def line(self) -> int:
        """The line of the next character. Call `peek` first, so that the cursor is not inside a line end."""
        passed = self._buffer[self._counted : self._at]
        self._line += passed.count("\n") + ("\r" in passed and passed.count("\r") - passed.count("\r\n"))
        self._counted = self._at
        return self._line

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            if spaces := _SPACE.match(self._buffer, self._at):
                self._at = spaces.end()
            if self._at < len(self._buffer) or not self._refill():
                return self._buffer[self._at : self._at + 1]

    def value(self) -> tuple[Any, str]:
        """The next value, parsed and as it is written."""
        self.peek()
        while True:
            try:
                parsed, end = _DECODER.raw_decode(self._buffer, self._at)
            except RecursionError:
                raise too_deep(self.line) from None
            except json.JSONDecodeError as error:
                at_end = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 12
                if at_end and self._refill():
                    continue
                cut = error.msg.startswith("Unterminated") or (at_end and not re.search("[]}]", error.doc[error.pos :]))
                self._at = len(self._buffer) if cut else error.pos
                raise self._damage("a value") from None
            if end - self._at > MAX_RECORD:
                raise too_long(self.line)
            # A number may go on in the next chunk.
            if end < len(self._buffer) - 2 or not self._refill():
                text, self._at = self._buffer[self._at : end], end
                return parsed, text

    def items(self) -> Iterator[tuple[int, Any, str]]:
        """Each item of the array that comes next: its line, and the item parsed and as it is written."""
        for _ in self._entries("]"):
            self.peek()
            yield from self._whole_objects()
            yield self.line, *self.value()

    def _whole_objects(self) -> Iterator[tuple[int, Any, str]]:
        """The quick way through objects that lie wholly in the buffer and have another after them."""
        buffer = self._buffer
        while buffer.startswith("{", self._at):
            try:
                parsed, end = _DECODER.raw_decode(buffer, self._at)
            except (ValueError, RecursionError):
                return
            if end - self._at > MAX_RECORD or not (comma := _BEFORE_OBJECT.match(buffer, end)):
                return
            yield self.line, parsed, buffer[self._at : end]
            self._at = comma.end()

    def keys(self) -> Iterator[str]:
        """Gives each key of the object that comes next, and stops before its value for the caller to read it."""
        for _ in self._entries("}"):
            if self.peek() != '"':
                raise self._damage("a key in double quotes")
            key: str = self.value()[0]
            self._take(":")
            yield key

    def skip(self, depth: int = 0) -> None:
        """Passes a value, however long the arrays in it are."""
        if depth > MAX_NESTING:
            raise too_deep(self.line)
        if self.peek() == "{":
            for _ in self.keys():
                self.skip(depth + 1)
        elif self.peek() == "[":
            for _ in self.items():
                continue
        else:
            self.value()

    def _entries(self, closing: str) -> Iterator[None]:
        self._take("[" if closing == "]" else "{")
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._take(",")
        self._at += 1

    def _take(self, character: str) -> None:
        if self.peek() != character:
            raise self._damage(f'"{character}"')
        self._at += 1

    def _refill(self) -> bool:
        pending = len(self._buffer) - self._at
        if pending > MAX_RECORD + 2:
            raise too_long(self.line)
        more = self._stream.read(max(CHUNK, pending))
        while more.endswith("\r") and (following := self._stream.read(1)):
            more += following
            if following != "\r" or len(more) > MAX_RECORD:
                break
        if more:
            self._line = self.line
            self._buffer, self._at, self._counted = self._buffer[self._at :] + more, 0, 0
        return bool(more)

    def _damage(self, wanted: str) -> Refusal:
        if not self.peek():
            return Refusal("is cut short: its JSON is incomplete, so records may be missing. Deliver it again.")
        return Refusal(
            f"is damaged: line {self.line:,} is not valid JSON, where {wanted} should come. "
            "Correct the file, or set read.format to jsonl if it has one record on each line."
        )
