"""Finds a text file's encoding, and gives the readers UTF-8 with no byte-order mark."""

import codecs
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from onetruth.engines.duckdb.loading.rows import NO_DELIMITER
from onetruth.errors import Refusal
from onetruth.ingest.formats.layout import Reading
from onetruth.ingest.formats.limits import MAX_RECORD, too_long
from onetruth.ingest.formats.packing import first_bytes
from onetruth.ingest.formats.western import looks_western, utf8_characters

BAD_BYTE = "\ufdd0"
"""Stands before the escape of each byte that is not UTF-8. Unicode sets it aside for such internal use."""
NOT_UTF8 = "holds bytes that are not UTF-8, unlike the rest of the file"

_CHUNK = 2**20
_MANY_CHARACTERS = 4
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_CONTROL = re.compile("[\x01-\x08\x0e-\x19]")
_ESCAPED = re.compile("[\udc80-\udcff]")
_BEYOND_ASCII = re.compile("[^\x00-\x7f\udc80-\udcff]")
_ASK = "Save it as UTF-8, or set read.encoding (such as windows-1250, windows-1251, windows-1252 or shift-jis)."


@dataclass(frozen=True)
class Text:
    path: Path
    encoding: str
    damaged: bool = False
    """Whether some lines hold BAD_BYTE."""

    def lines(self, offset: int = 0, first: int = 1) -> Iterator[tuple[int, str]]:
        """Each line from the byte at `offset` on, with its number and its line end."""
        with self.path.open("rb") as binary, io.TextIOWrapper(binary, "utf-8", newline="") as stream:
            binary.seek(offset)
            for number, line in enumerate(iter(lambda: stream.readline(MAX_RECORD + 3), ""), first):
                if len(line) > MAX_RECORD + 2:
                    raise too_long(number)
                yield number, line

    def start(self) -> str:
        return first_bytes(self.path, 2**16).decode(errors="ignore")


def decode(file: Path, reading: Reading) -> Text:
    start, given = first_bytes(file, 2**16), reading.options.encoding
    marked = next((encoding for mark, encoding in _MARKS if start.startswith(mark)), None)
    encoding = marked or (given and codecs.lookup(given).name.removesuffix("-sig")) or _wide_encoding(start) or "utf-8"
    if not given and (not marked or marked == "utf-8"):
        _refuse_binary(start.decode(encoding, errors="replace"))
    out = reading.folder / "text"
    if encoding != "utf-8" and encoding.startswith("utf"):
        return Text(_recode(file, encoding, out), encoding)
    count = _count_utf8(file)
    if encoding != "utf-8":
        # One source may get files both in its declared code page and in UTF-8.
        if not count.outweighs(encoding):
            return Text(_recode(file, encoding, out), encoding)
        reading.notes.append(f"read as UTF-8, which it is, although read.encoding says {given}")
        encoding = "utf-8"
    if not count.bad:
        return Text(_recode(file, encoding, out) if marked else file, encoding)
    if marked or given or count.good >= count.bad:
        return Text(_recode(file, encoding, out, mark_bad=True), encoding, damaged=True)
    if count.good or not looks_western(_chunks(file)):
        raise Refusal(f"its encoding is unclear: line {count.first_bad:,} is not UTF-8, and the file {_other(count)}")
    reading.notes.append("read as Windows-1252; set read.encoding if its accents come out wrong")
    return Text(_recode(file, "cp1252", out), "windows-1252")


@dataclass
class _Count:
    good: int = 0
    """Characters beyond ASCII that are valid UTF-8."""
    bad: int = 0
    first_bad: int = 0
    seen: set[str] = field(default_factory=set)
    """Some of the different good ones."""

    def outweighs(self, code_page: str) -> bool:
        """Whether the file is UTF-8. A word in a code page can be valid UTF-8 by chance, but then for odd signs."""
        if self.good <= 20 * self.bad:
            return False
        return len(self.seen) >= _MANY_CHARACTERS or any(_is_likely(seen, code_page) for seen in self.seen)


def _is_likely(character: str, code_page: str) -> bool:
    """Whether someone who writes in `code_page` might use this character."""
    is_own = bool(character.encode(code_page, "ignore"))
    if len("中".encode(code_page, "ignore")) > 1:
        # Many a single Chinese or Korean character has the two bytes of an accented letter.
        return is_own and character >= "\u0800"
    return is_own or "\xc0" <= character <= "\u017f" or character >= "\U0001f000"


def _other(count: _Count) -> str:
    return f"{'mixes encodings, or is in another' if count.good else 'does not look like Windows-1252'}. {_ASK}"


def _count_utf8(file: Path) -> _Count:
    count = _Count()
    for index, chunk in enumerate(_chunks(file)):
        if b"\0" in chunk and b"\0" * 512 in chunk:
            raise Refusal("is damaged: it holds a long run of zero bytes, as a failed write leaves. Deliver it again.")
        if not chunk.isascii():
            text = chunk.decode(errors="surrogateescape")
            if bad := _ESCAPED.search(text):
                if not count.bad:
                    lines_before = sum(earlier.count(b"\n") for earlier in itertools.islice(_chunks(file), index))
                    count.first_bad = 1 + lines_before + text.count("\n", 0, bad.start())
                count.bad += len(_ESCAPED.findall(text))
            count.good += utf8_characters(chunk, text)
            if len(count.seen) < _MANY_CHARACTERS:
                count.seen.update(_BEYOND_ASCII.findall(text))
    return count


def _chunks(file: Path) -> Iterator[bytes]:
    """Pieces that end between two characters, if the file is UTF-8."""
    with file.open("rb") as stream:
        while chunk := stream.read(_CHUNK):
            for _ in range(3):
                if b"\x80" <= stream.peek(1)[:1] < b"\xc0":
                    chunk += stream.read(1)
            yield chunk


def _wide_encoding(start: bytes) -> str | None:
    """UTF-16 or UTF-32 with no mark shows in where the zero bytes of its separators and digits fall."""
    for encoding, (low, plane, top) in (("utf-32-le", (0, 2, 3)), ("utf-32-be", (3, 1, 0))):
        planes = start[plane::4]
        if len(start) >= 8 and any(start[low::4]) and not any(start[top::4]) and planes.count(0) * 2 > len(planes):
            return encoding
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > max(len(start) / 10, 10 * min(even, odd), 1):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _refuse_binary(start: str) -> None:
    if len(_CONTROL.findall(start)) > max(2, len(start) / 30) and len(set(_CONTROL.findall(start))) > 2:
        raise Refusal("is binary data, not text: it is damaged or in another format. If it is text, set read.encoding.")


def _recode(file: Path, encoding: str, out: Path, mark_bad: bool = False) -> Path:
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape" if mark_bad else "strict")
    try:
        with out.open("wb") as stream:
            for index, chunk in enumerate(_chunks(file)):
                text = decoder.decode(chunk, final=mark_bad)
                if mark_bad:
                    text = _ESCAPED.sub(lambda bad: f"{BAD_BYTE}\\x{ord(bad[0]) & 0xFF:02x}", text)
                stream.write((text if index else text.lstrip("\ufeff")).encode())
            stream.write(decoder.decode(b"", final=True).encode())
    except UnicodeError:
        raise Refusal(f"is not valid {encoding}: it is damaged, cut short or in another encoding. {_ASK}") from None
    return out


def plain_lines(chunk: bytes) -> bytes | None:
    """The chunk with plain line ends, unless it holds something that DuckDB would split or read in its own way."""
    # A search for one byte is many times quicker than one for several.
    lines = chunk.replace(b"\r\n", b"\n") if b"\r" in chunk else chunk
    has_mark = b"\xef" in lines and codecs.BOM_UTF8 in lines
    return None if has_mark or any(byte in lines for byte in (b"\r", b"\0", NO_DELIMITER.encode())) else lines
