"""Reads the text out of any file that the lake may keep, going by what it holds and not by its name."""

import bz2
import codecs
import gzip
import html
import lzma
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO, Any

from onetruth.errors import StorageError
from onetruth.lake.messages import RAW_COLUMNS, AvroDecoder, carved

_CHUNK = 2**22
_DEEPEST = 4
_STREAMS: tuple[tuple[bytes, Callable[[Path], Any]], ...] = (
    (rb"\x1f\x8b", gzip.open),
    (rb"BZh[1-9]1AY&SY", bz2.open),
    (rb"\xfd7zXZ\0", lzma.open),
)
_OPAQUE = re.compile(rb"%PDF-|\xd0\xcf\x11\xe0|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|ARROW1\0")
_DAMAGE = (EOFError, LookupError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_CELL_END = re.compile(r"</(?:\w+:)?(?:si|c|is|comment|p)>")


class Undecodable(StorageError):
    """Nothing can be said of what the file holds."""


def texts_in(
    file: Path, scratch: Path, encodings: Sequence[str] = (), depth: int = 0, avro: AvroDecoder | None = None
) -> Iterator[str]:
    """In pieces that split no value. Text that is not Unicode is read as Windows-1252 and as each of `encodings`.

    `avro` decodes the messages that Bronze keeps. Without it, what they were decoded to at landing stands for them.
    """
    with file.open("rb") as stream:
        start = stream.read(4096)
    if depth > _DEEPEST or _OPAQUE.match(start):
        raise Undecodable(f"{file} is in a format that cannot be decoded.")

    def unpacked(packed: IO[bytes]) -> Iterator[str]:
        with packed, tempfile.NamedTemporaryFile(dir=scratch) as plain:
            shutil.copyfileobj(packed, plain)
            plain.flush()
            yield from texts_in(Path(plain.name), scratch, encodings, depth + 1)

    try:
        if opener := next((opener for signature, opener in _STREAMS if re.match(signature, start)), None):
            yield start.partition(b"\0\0")[2].decode("latin-1")[:300]  # gzip keeps the file's name
            yield from unpacked(opener(file))
        elif start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            with zipfile.ZipFile(file) as archive:
                yield "\n".join(archive.namelist())
                for member in archive.infolist():
                    yield from unpacked(archive.open(member))
        elif re.match(rb"PAR1[\x00-\x08\x15-\x19]", start):
            yield from _parquet(file, avro)
        elif start.startswith(b"Obj\x01"):
            yield from _avro(file)
        elif start.startswith(b"SQLite format 3\0"):
            yield from _sqlite(file)
        elif re.match(rb"(\xef\xbb\xbf)?\s*<", start):
            yield from _markup(_text(file, start, encodings))
        else:
            yield from _text(file, start, encodings)
    except (*_DAMAGE, sqlite3.Error, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise Undecodable(f"{file} is damaged, and cannot be decoded.") from None


def _text(file: Path, start: bytes, encodings: Sequence[str]) -> Iterator[str]:
    if b"\0" in start:
        readings = _wide_encodings(file, start)
    elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        readings = ["utf-16"]
    else:
        readings = ["utf-8"]
    doubted = False
    for encoding in readings:
        with file.open(encoding=encoding, errors="replace") as stream:
            while piece := stream.read(_CHUNK) + stream.readline():
                yield piece
                if "\ufffd" in piece and not doubted:
                    doubted = True
                    readings.extend(dict.fromkeys(["cp1252", *encodings]))


def _wide_encodings(file: Path, start: bytes) -> list[str]:
    """Zero bytes mean UTF-16 or UTF-32, a stray one in plain text, or else that the file is binary."""
    fitting = []
    for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        text = start.decode(encoding, errors="replace")
        plain = sum(" " <= character <= "~" for character in text)
        odd = len(re.findall("[\x00-\x08\x0e-\x1f\ufffd]", text))
        if plain * 10 > len(text) and odd * 20 <= len(text):
            fitting.append(encoding)
    if not fitting:
        raise Undecodable(f"{file} is binary, and cannot be decoded.")
    return fitting


def _markup(pieces: Iterator[str]) -> Iterator[str]:
    for piece in pieces:
        yield html.unescape(piece)
        # A workbook splits a cell's text wherever its font changes.
        yield html.unescape(re.sub(r"<[^<>]*>", "", _CELL_END.sub("\n", piece)))


def _parquet(file: Path, avro: AvroDecoder | None) -> Iterator[str]:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(file) as parquet:
        footer = parquet.metadata
        yield "\n".join(_strings([footer.metadata, [column.path for column in footer.schema]]))
        for group in map(footer.row_group, range(footer.num_row_groups)):
            bounds = (group.column(number).statistics for number in range(group.num_columns))
            yield "\n".join(_strings([(each.min_raw, each.max_raw) for each in bounds if each and each.has_min_max]))
        for batch in parquet.iter_batches():
            has_messages = {*RAW_COLUMNS, *RAW_COLUMNS.values(), "_key", "_fault"} <= set(batch.schema.names)
            for name, column in zip(batch.schema.names, batch.columns, strict=True):
                yield from _messages(batch, name, avro) if has_messages and name in RAW_COLUMNS else _array(column)


def _messages(batch: Any, name: str, avro: AvroDecoder | None) -> Iterator[str]:
    """Avro sets nothing between one text and the next but a length, which may look like a letter."""
    import pyarrow.compute as pc

    raws, schemas = batch[name], batch[RAW_COLUMNS[name]]
    is_opaque = batch["_fault"].is_valid() if name == "_raw_value" else batch["_key"].is_null()
    yield from _array(raws.filter(pc.invert(pc.or_(is_opaque, schemas.is_valid()))))
    yield "\n".join(map(carved, raws.filter(is_opaque).drop_null().to_pylist()))
    if avro:
        pairs = zip(schemas.to_pylist(), raws.to_pylist(), strict=True)
        yield "\n".join(text for schema, raw in pairs if schema and raw for text in _strings(avro(schema, raw)))


def _array(array: Any) -> Iterator[str]:
    import pyarrow
    import pyarrow.compute

    kind, types = array.type, pyarrow.types
    if isinstance(kind, pyarrow.BaseExtensionType):
        uuids = kind.extension_name == "arrow.uuid"
        yield from ["\n".join(map(str, array.to_pylist()))] if uuids else _array(array.storage)
    elif types.is_struct(kind):
        for field in array.flatten():
            yield from _array(field)
    elif types.is_dictionary(kind):
        yield from _array(array.dictionary)
    elif types.is_nested(kind):
        yield from _array(array.values)
    elif "string" in str(kind) or "binary" in str(kind):
        cells = array.drop_null().cast(pyarrow.large_binary())
        whole = pyarrow.LargeListArray.from_arrays([0, len(cells)], cells)
        joined = pyarrow.compute.binary_join(whole, pyarrow.scalar(b"\n", pyarrow.large_binary()))
        yield joined[0].as_py().decode(errors="replace")


def _avro(file: Path) -> Iterator[str]:
    from pyiceberg.avro.file import AvroFile
    from pyiceberg.io.pyarrow import PyArrowFileIO

    records: Any = AvroFile(PyArrowFileIO().new_input(str(file)))
    with records:
        yield "\n".join(_strings([records.header.meta, list(records)]))


def _sqlite(file: Path) -> Iterator[str]:
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True, timeout=60)) as connection:
        for (name,) in connection.execute("select name from sqlite_master where type = 'table'").fetchall():
            rows = connection.execute('select * from "' + name.replace('"', '""') + '"')
            while some := rows.fetchmany(1000):
                yield "\n".join(_strings(some))
    # What was deleted stays in the pages until they are used again.
    with file.open("rb") as stream:
        while block := stream.read(_CHUNK):
            yield block.decode(errors="replace")


def _strings(part: Any) -> Iterator[str]:
    if isinstance(part, str | bytes):
        yield part if isinstance(part, str) else part.decode(errors="replace")
    elif hasattr(part, "items"):
        yield from _strings(list(part.items()))
    elif hasattr(part, "__len__"):
        for index in range(len(part)):
            yield from _strings(part[index])
