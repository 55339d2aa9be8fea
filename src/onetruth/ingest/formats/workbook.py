"""Opens the parts of an XLSX file, and streams their XML."""

import functools
import posixpath
import re
import struct
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from onetruth.errors import Refusal
from onetruth.ingest.formats.limits import MAX_RECORD, check_expansion

Attributes = dict[str, str]
_ESCAPE = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_SPAN = struct.Struct("<QI")


class Sheet(NamedTuple):
    name: str
    part: str
    hidden: bool


class Handler:
    """Takes the elements of one part, by their names without prefix, and gathers the text that it asks for."""

    def __init__(self) -> None:
        self.gathering = False
        self.pieces: list[str] = []

    def start(self, name: str, attributes: Attributes) -> None:
        raise NotImplementedError

    def end(self, name: str) -> None:
        self.gathering = False

    def characters(self, text: str) -> None:
        if self.gathering:
            self.pieces.append(text)

    def take(self) -> str:
        text = "".join(self.pieces)
        self.pieces.clear()
        return _ESCAPE.sub(_unescape, text) if "_x" in text else text

    def held(self) -> int:
        return sum(map(len, self.pieces))


def _unescape(escapes: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("[_x]", "", escapes[0])).decode("utf-16-be", "replace")


class Workbook:
    def __init__(self, file: Path, folder: Path, stack: ExitStack) -> None:
        self._archive = stack.enter_context(zipfile.ZipFile(file))
        entries = self._archive.infolist()
        check_expansion(file.stat().st_size, sum(entry.file_size for entry in entries))
        self._parts = {entry.filename.replace("\\", "/").lower(): entry for entry in entries}
        main = next((part for _, kind, part in self._related("") if kind == "officeDocument"), "xl/workbook.xml")
        if main.lower() not in self._parts or not main.endswith(".xml"):
            raise Refusal("is a zip archive, but no XLSX workbook. Deliver the files inside it, or save it as .xlsx.")
        related = self._related(main)
        worksheets = {key: part for key, kind, part in related if kind == "worksheet"}
        parts = {kind: part for _, kind, part in related}
        elements = self._elements(main)
        self.sheets = [
            Sheet(found["name"], worksheets[key], found.get("state", "visible") != "visible")
            for name, found in elements
            if name == "sheet" and (key := _relation_id(found)) in worksheets
        ]
        flags = {key for _, found in elements for key, value in found.items() if value in ("1", "true")}
        self.from_1904 = "date1904" in flags
        self.never_calculated = "fullCalcOnLoad" in flags
        """Libraries that cannot calculate set this, and some of them store 0 for every formula."""
        self.number_formats = self._number_formats(parts["styles"]) if "styles" in parts else []
        strings = _SharedStrings(folder, stack)
        if "sharedStrings" in parts:
            for _ in self.parse(parts["sharedStrings"], strings):
                continue
        self.string = functools.lru_cache(2**14)(strings.get)

    def parse(self, part: str, handler: Handler) -> Iterator[None]:
        """Feeds a part to `handler`, and stops after each chunk for the caller to take what it has gathered."""
        entry = self._parts[part.lower()]
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or entry.header_offset < 0:
            raise zipfile.BadZipFile(part)
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.CharacterDataHandler = handler.characters
        with self._archive.open(entry) as stream:
            start = stream.read(4096)
            stream.seek(0)
            if re.search(rb"<\w+:(worksheet|sst|workbook|styleSheet|Relationships)\b", start):
                parser.StartElementHandler = lambda name, found: handler.start(name.rpartition(":")[2], found)
                parser.EndElementHandler = lambda name: handler.end(name.rpartition(":")[2])
            else:
                parser.StartElementHandler, parser.EndElementHandler = handler.start, handler.end
            while chunk := stream.read(2**16):
                parser.Parse(chunk)
                if max(handler.held(), stream.tell() - parser.CurrentByteIndex) > MAX_RECORD:
                    raise Refusal(f"has a row that is longer than the limit of {MAX_RECORD:,} characters.")
                yield
            parser.Parse(b"", True)
        yield

    def _elements(self, part: str) -> list[tuple[str, Attributes]]:
        listing = _Listing()
        for _ in self.parse(part, listing):
            continue
        return listing.elements

    def _related(self, part: str) -> list[tuple[str, str, str]]:
        """The ID, kind and name of each part that `part` refers to."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return [
            (found["Id"], found["Type"].rpartition("/")[2], _resolved(folder, found["Target"]))
            for tag, found in (self._elements(listing) if listing.lower() in self._parts else [])
            if tag == "Relationship"
        ]

    def _number_formats(self, part: str) -> list[str | int]:
        """For each cell style, its format code, or the number of a built-in one."""
        codes: dict[int, str] = {}
        styles: list[int] = []
        section = ""
        for name, found in self._elements(part):
            if name in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
                section = name
            elif (section, name) == ("numFmts", "numFmt"):
                codes[int(found["numFmtId"])] = found["formatCode"]
            elif (section, name) == ("cellXfs", "xf"):
                styles.append(int(found.get("numFmtId", 0)))
        return [codes.get(number, number) for number in styles]


def _resolved(folder: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(folder, target)).lstrip("/")


def _relation_id(attributes: Attributes) -> str:
    return next((value for key, value in attributes.items() if key.endswith(":id")), "")


def _refuse_doctype(*_: object) -> None:
    raise expat.ExpatError("A workbook declares no entities, which could expand without bound.")


class _Listing(Handler):
    def __init__(self) -> None:
        super().__init__()
        self.elements: list[tuple[str, Attributes]] = []

    def start(self, name: str, attributes: Attributes) -> None:
        wanted = "Relationship sheet workbookPr calcPr numFmts numFmt cellStyleXfs cellXfs xf dxfs"
        if name in wanted.split():
            self.elements.append((name, attributes))

    def held(self) -> int:
        return 32 * len(self.elements)


class _SharedStrings(Handler):
    """A workbook keeps all its text in one table, which goes to disk because it grows with the file."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        super().__init__()
        self._texts = stack.enter_context((folder / "strings").open("w+b"))
        self._spans = stack.enter_context((folder / "spans").open("w+b"))
        self._size = self._count = 0
        self._phonetic = False

    def start(self, name: str, attributes: Attributes) -> None:
        self._phonetic = self._phonetic or name == "rPh"
        self.gathering = name == "t" and not self._phonetic

    def end(self, name: str) -> None:
        self.gathering = False
        if name == "rPh":
            self._phonetic = False
        elif name == "si":
            length = self._texts.write(self.take().encode())
            self._spans.write(_SPAN.pack(self._size, length))
            self._size, self._count = self._size + length, self._count + 1

    def get(self, index: int) -> str:
        if not 0 <= index < self._count:
            raise IndexError(index)
        self._spans.seek(index * _SPAN.size)
        offset, length = _SPAN.unpack(self._spans.read(_SPAN.size))
        self._texts.seek(offset)
        return self._texts.read(length).decode()
