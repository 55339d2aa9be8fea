"""Looks for a text in a project's lake by other means than onetruth's own proof."""

import gzip
import hashlib
import zipfile

import duckdb
from pyiceberg.avro.file import AvroFile
from pyiceberg.io.pyarrow import PyArrowFileIO


def holders(project, *texts):
    files = (path for path in (project.root / ".onetruth").rglob("*") if path.is_file())
    found = (path for path in files for held in [_decoded(path).lower()] if any(t.lower() in held for t in texts))
    return sorted(path.relative_to(project.root).as_posix() for path in found)


def fingerprints(project):
    """Without the locks, which are empty files that any reader may make."""
    files = (path for path in (project.root / ".onetruth").rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: hashlib.md5(path.read_bytes()).hexdigest() for path in files}


def _decoded(path):
    raw = path.read_bytes()
    text = raw.replace(b"\0", b"").decode("latin-1") + raw.decode(errors="replace")
    if raw.startswith(b"PAR1"):
        return text + str(duckdb.sql("select cast(t as varchar) from read_parquet(?) t", params=[str(path)]).fetchall())
    if raw.startswith(b"Obj\x01"):
        with AvroFile(PyArrowFileIO().new_input(str(path))) as records:
            return text + str(list(records))
    if raw.startswith(b"PK"):
        with zipfile.ZipFile(path) as archive:
            return text + str([archive.read(name) for name in archive.namelist()])
    return text + str(gzip.decompress(raw)) if raw.startswith(b"\x1f\x8b") else text
