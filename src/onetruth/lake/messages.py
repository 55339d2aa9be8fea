"""The kept bytes of messages: the Avro schemas that they were written with, and the text that they hold."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from io import BytesIO
from typing import Any

from onetruth.state.database import State
from onetruth.state.documents import Documents
from onetruth.values import Value, digest

RAW_COLUMNS = {"_raw_key": "_key_schema", "_raw_value": "_value_schema"}
"""Bronze's columns of original bytes, each with the one that names its Avro schema, if it was decoded with one."""

AvroDecoder = Callable[[str, bytes], Any]

_TEXT = re.compile(rb"[^\x00-\x08\x0b\x0c\x0e-\x1f]{4,}")
_LONGEST_CARVED = 1000


class AvroSchema(Value):
    texts: tuple[str, ...]
    """The schemas that it refers to, and then itself."""
    header: int = 0
    """The bytes of a message that come before its Avro value."""

    @property
    def hash(self) -> str:
        return digest(self.texts, self.header)


def avro_schemas(state: State) -> Documents[AvroSchema]:
    return Documents(state, "avro_schema", AvroSchema)


def keep_schemas(state: State, schemas: Mapping[str, AvroSchema]) -> None:
    kept = avro_schemas(state)
    if new := [name for name in schemas if not kept.get(name)]:
        kept.save({name: schemas[name] for name in new})


def avro_decoders(schemas: Mapping[str, AvroSchema]) -> AvroDecoder:
    """Gives the plain value of a message's bytes, by the hash of its schema. Raises ValueError if it cannot."""
    parsed: dict[str, Any] = {}

    def decode(name: str, raw: bytes) -> Any:
        try:
            import fastavro

            if name not in parsed:
                named: dict[str, Any] = {}
                for text in schemas[name].texts:
                    parsed[name] = fastavro.parse_schema(json.loads(text, object_hook=_physical), named)
            return fastavro.schemaless_reader(BytesIO(raw[schemas[name].header :]), parsed[name])
        except Exception as error:  # fastavro raises whatever its first wrong step does
            raise ValueError("a message cannot be decoded") from error

    return decode


def _physical(part: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in part.items() if key not in ("logicalType", "default")}


def carved(raw: bytes) -> str:
    """The text in bytes that no schema fits, a piece to a line.

    Avro and Protobuf put a text's length before it, and that byte or the next field's may look like a letter of it.
    So beside each run of text, this gives every piece that the bytes before it could be the length of.
    """
    if raw.lstrip().startswith(b"{") and b"\0" not in raw:
        return raw.decode(errors="replace")
    pieces = [raw.replace(b"\0", b"")]  # for UTF-16
    for run in _TEXT.finditer(raw):
        pieces.append(run[0])
        for start in range(max(run.start(), 1), run.end() - 3):
            for length in _lengths(raw, start):
                is_cut_short = run.end() == len(raw) and start <= run.start() + 2
                if 4 <= length <= _LONGEST_CARVED and (start + length <= run.end() or is_cut_short):
                    pieces.append(raw[start : start + length])
    return b"\n".join(pieces).decode(errors="replace")


def _lengths(raw: bytes, start: int) -> Iterator[int]:
    last = raw[start - 1]
    if last < 0x80:
        has_two_bytes = start > 1 and raw[start - 2] >= 0x80
        for number in (last, *([last << 7 | raw[start - 2] & 0x7F] * has_two_bytes)):
            yield number
            if number % 2 == 0:
                yield number // 2
