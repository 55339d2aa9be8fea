"""Makes a record of each message. One that cannot be decoded gets a fault, which names no value."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from onetruth.config.streams import Encoding, Topic
from onetruth.ingest.formats.exact_json import dump, parse
from onetruth.ingest.kafka.avro import AvroReader
from onetruth.ingest.kafka.connect_types import unwrapped
from onetruth.ingest.kafka.debezium import change_in
from onetruth.ingest.kafka.registry import Registry
from onetruth.lake.messages import AvroSchema

FRAME = 5
"""A zero byte and a schema's ID, which Confluent's serializers put first."""

_NOTHING: Any = object()


class Decoded(NamedTuple):
    payload: str
    fault: str | None
    operation: str | None
    key: str | None
    envelope: str | None
    key_schema: str | None
    value_schema: str | None


class Decoder:
    def __init__(
        self, topic: Topic, key: Sequence[str] | None, registry: Registry | None, files: Mapping[str, AvroReader]
    ) -> None:
        """`key` has the fields of the source's key, or is None if the source takes no deletes.

        `files` has the schemas from files, as "key" and "value".
        """
        self._topic, self._key, self._registry, self.files = topic, key, registry, files
        self._registered: dict[int, AvroReader | str | None] = {}
        self.schemas = {reader.hash: reader.schema for reader in files.values()}

    def decode(
        self,
        raw_key: bytes | None,
        raw: bytes | None,
        readers: Mapping[str, AvroReader] | None = None,
        encoding: Encoding | None = None,
    ) -> Decoded:
        """`readers` stand in for the schemas from files, and `encoding` for the topic's format."""
        readers, encoding = readers or self.files, encoding or self._topic.format
        key = key_schema = value_schema = None
        parsed_key = _NOTHING
        if raw_key is not None:
            try:
                key, parsed_key, key_schema = self._read_key(raw_key, readers.get("key"))
            except (ValueError, RecursionError) as error:
                if raw is None:
                    return Decoded("", f"is a tombstone whose key {error}", None, None, None, None, None)
        try:
            if raw is None:
                return Decoded(self._keyed(key, parsed_key), None, "delete", key, None, key_schema, None)
            is_plain = encoding == "json" and not self._topic.envelope
            if is_plain and raw[:1] == b"{" and not raw.startswith(b'{"schema"'):
                return Decoded(_text(raw), None, None, key, None, key_schema, None)
            text, value, value_schema = self._read(raw, encoding, readers.get("value"))
            if not self._topic.envelope:
                return Decoded(_whole(text), None, None, key, None, key_schema, value_schema)
            event = _parsed(text) if value is _NOTHING else value
            operation, row = change_in(event, _key_fields(key, parsed_key))
            return Decoded(_whole(dump(row)), None, operation, key, _whole(text), key_schema, value_schema)
        except (ValueError, RecursionError) as error:
            fault = str(error) if isinstance(error, ValueError) else "is nested too deeply"
            shown = (raw or b"").decode(errors="replace").replace("\0", "\ufffd")
            return Decoded(shown, fault, None, key, None, key_schema, None)

    def _read_key(self, raw: bytes, reader: AvroReader | None) -> tuple[str, Any, str | None]:
        if self._topic.key_format == "text":
            return _text(raw), _NOTHING, None
        if self._topic.key_format == "integer":
            if len(raw) not in (4, 8):
                raise ValueError("is not an integer of 4 or 8 bytes")
            return str(number := int.from_bytes(raw, signed=True)), number, None
        text, value, schema = self._read(raw, self._topic.key_format, reader)
        return _whole(text), _parsed(text) if value is _NOTHING else value, schema

    def _read(self, raw: bytes, encoding: Encoding, reader: AvroReader | None) -> tuple[str, Any, str | None]:
        """Its JSON, its value if that is at hand, and the hash of its schema."""
        is_framed = raw[:1] == b"\0" and len(raw) >= FRAME
        if encoding == "avro" and not reader:
            if not is_framed:
                raise ValueError("does not begin with a schema's ID")
            reader = self._reader(int.from_bytes(raw[1:FRAME]))
        if encoding == "avro" and reader:
            value = reader.read(raw[reader.schema.header :])
            return dump(value), value, reader.hash
        text = _text(raw[FRAME:] if is_framed else raw).removeprefix("\ufeff")
        if not text.startswith('{"schema"'):
            return text, _NOTHING, None
        document = _parsed(text, unwrap=False)
        value = _unwrapped(document)
        return text if value is document else dump(value), value, None

    def _reader(self, number: int) -> AvroReader | None:
        """None for a JSON Schema, whose messages are plain JSON."""
        if number not in self._registered:
            self._registered[number] = self._fetch(number)
        if isinstance(found := self._registered[number], str):
            raise ValueError(f"has the schema ID {number}, which {found}")
        return found

    def _fetch(self, number: int) -> AvroReader | str | None:
        found = self._registry.schema(number) if self._registry else None
        if found is None:
            return "the registry does not have"
        kind, texts = found
        if kind != "AVRO":
            return None if kind == "JSON" else "is neither Avro nor JSON"
        try:
            reader = AvroReader(AvroSchema(texts=texts, header=FRAME))
        except ValueError:
            return "is not valid Avro"
        self.schemas[reader.hash] = reader.schema
        return reader

    def _keyed(self, key: str | None, parsed: Any) -> str:
        """The record that a tombstone stands for: just its key."""
        if key is None:
            raise ValueError("has neither a key nor a value")
        if self._key is None:
            raise ValueError("is a tombstone, which deletes only in merge mode")
        fields = _key_fields(key, parsed)
        if isinstance(fields, dict):
            return _whole(dump(fields))
        if len(self._key) > 1:
            raise ValueError("is a tombstone whose key is one value, and the source's key has several columns")
        record = fields if self._key else {}
        for name in reversed(self._key[0].split(".") if self._key else ()):
            record = {name: record}
        return _whole(dump(record))


def headers_text(headers: Sequence[tuple[str, Any]]) -> str:
    """A list of pairs, since a name may repeat. Bytes that are not UTF-8 are shown one to a character."""

    def shown(value: bytes | None) -> str | None:
        try:
            return None if value is None else value.decode()
        except UnicodeDecodeError:
            return (value or b"").decode("latin-1")

    return json.dumps([[name, shown(value)] for name, value in headers], ensure_ascii=False, separators=(",", ":"))


def _key_fields(key: str | None, parsed: Any) -> Any:
    """A text key is taken as it is, unless it is a JSON object or string."""
    if parsed is not _NOTHING:
        return parsed
    try:
        return _parsed(key) if key and key.lstrip().startswith(("{", '"')) else key
    except ValueError:
        return key


def _text(raw: bytes) -> str:
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        raise ValueError("is not text in UTF-8") from None
    if "\0" in text:
        raise ValueError("is binary, not text")
    return text


def _whole(text: str) -> str:
    """A JSON escape can give half a surrogate pair, which no table can hold."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise ValueError("is not valid Unicode") from None
    return text


def _parsed(text: str, unwrap: bool = True) -> Any:
    try:
        document = parse(text)
    except (ValueError, ArithmeticError, RecursionError):
        raise ValueError("is not valid JSON: it is broken or cut short, or has the same key twice") from None
    return _unwrapped(document) if unwrap else document


def _unwrapped(document: Any) -> Any:
    try:
        return unwrapped(document)
    except (ValueError, ArithmeticError, LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError("does not fit the schema that it carries") from None
