"""Unpacks gzip, and tells by their first bytes the files that no reader takes."""

import gzip
import re
import zlib
from pathlib import Path

from onetruth.errors import Refusal
from onetruth.ingest.formats.limits import check_expansion

_GZIP = b"\x1f\x8b"
_REPACK = "Deliver it plain or gzipped."
_EXPORT = "Deliver CSV, JSON, XLSX or Parquet."
_FOREIGN = (
    (rb"\xd0\xcf\x11\xe0", "an old .xls workbook, or one with a password. Save it as .xlsx, with no password."),
    (rb"BZh[1-9]1AY&SY", f"compressed with bzip2. {_REPACK}"),
    (rb"\xfd7zXZ\0", f"compressed with xz. {_REPACK}"),
    (rb"\x28\xb5\x2f\xfd", f"compressed with zstd. {_REPACK}"),
    (rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar(\0|  \0)", "an archive. Deliver the files inside it."),
    (rb"%PDF-", f"a PDF document, not a table. {_EXPORT}"),
    (rb"SQLite format 3\0|Obj\x01|ARROW1\0", f"in a binary format that is not read. {_EXPORT}"),
    (rb"version https://git-lfs", "a Git LFS pointer, not the data. Run git lfs pull."),
    (_GZIP, "gzipped over and over. Deliver it gzipped once."),
)


def first_bytes(file: Path, count: int = 512) -> bytes:
    with file.open("rb") as stream:
        return stream.read(count)


def unpack(file: Path, folder: Path) -> Path:
    """The file itself, or what it holds if it is gzipped."""
    size = file.stat().st_size
    # A web server may gzip a .gz file once more.
    for layer in ("unpacked", "unpacked_again"):
        if first_bytes(file).startswith(_GZIP):
            file = _gunzip(file, folder / layer, size)
    start = first_bytes(file)
    for signature, what in _FOREIGN:
        if re.match(signature, start, re.DOTALL):
            raise Refusal(f"is {what}")
    return file


def _gunzip(file: Path, out: Path, packed: int) -> Path:
    try:
        with gzip.open(file) as stream, out.open("wb") as plain:
            while chunk := stream.read(2**20):
                plain.write(chunk)
                check_expansion(packed, plain.tell())
    except EOFError:
        raise Refusal("is cut short: its gzip stream is incomplete, so rows are missing. Deliver it again.") from None
    except (gzip.BadGzipFile, zlib.error):
        raise Refusal("is damaged: its gzip stream is corrupt. Deliver it again.") from None
    return out
