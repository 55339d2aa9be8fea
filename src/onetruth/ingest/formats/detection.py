"""Hands a file to its reader. What the file holds counts for more than what it is called."""

import re
from pathlib import Path, PurePosixPath

from onetruth.errors import Refusal
from onetruth.ingest.formats.delimited import read_delimited
from onetruth.ingest.formats.json_records import read_json
from onetruth.ingest.formats.layout import Reading, Split
from onetruth.ingest.formats.packing import first_bytes, unpack
from onetruth.ingest.formats.parquet import read_parquet
from onetruth.ingest.formats.text import decode
from onetruth.ingest.formats.xlsx import read_xlsx

_EXTENSIONS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".parquet": "parquet",
    ".pq": "parquet",
}
_MARKUP = re.compile(r"\s*<(!doctype|!--|\?xml|(html|head|body|table|meta|title|h1|div|error)[\s>])", re.IGNORECASE)
_JSON = re.compile(r'\s*(\{\s*("[^"]*"\s*:|\})|\[\s*(\{|\]\s*$))')


def split_file(file: Path, name: str, reading: Reading) -> Split:
    """A Refusal from here reads on from the file's name, which the caller puts before it."""
    is_empty = not file.stat().st_size
    file = unpack(file, reading.folder)
    start, given = first_bytes(file), reading.options.format
    packed = re.search(r"\.gz(ip)?$", name.lower())
    named = _EXTENSIONS.get(PurePosixPath(name.lower()[: packed.start() if packed else None]).suffix)
    if is_empty and (packed or (given or named) in ("xlsx", "parquet")):
        raise Refusal("is empty (0 bytes), as when an upload fails. Deliver it again.")
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return read_xlsx(file, reading)
    if re.match(rb"PAR1[\x00-\x08\x15-\x19]", start):
        return read_parquet(file, reading)
    text = decode(file, reading)
    if _MARKUP.match(text.start()) and not reading.options.delimiter:
        raise Refusal("is an HTML or XML page, not data, as when a download fails or asks to log in. Deliver it again.")
    if (given or named) in ("xlsx", "parquet"):
        raise Refusal(f"is not {given or named}: it is damaged, or is text under the wrong name. Check read.format.")
    if (given or named) in ("json", "jsonl") or (not given and _JSON.match(text.start())):
        return read_json(text, reading, named_lines=named == "jsonl")
    return read_delimited(text, reading, tabs_first=named == "tsv")
