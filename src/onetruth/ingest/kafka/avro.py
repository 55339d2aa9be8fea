"""Reads one Avro value into what JSON can hold, with nothing rounded."""

import json
from collections.abc import Mapping
from functools import partial
from io import BytesIO
from typing import Any

import fastavro
from fastavro.read import LOGICAL_READERS

from onetruth.ingest.kafka.connect_types import CONNECT_TYPES, Spelling, day, decimal_text, moment, time_of_day
from onetruth.lake.messages import AvroSchema

_LOGICAL_TYPES: Mapping[str, Spelling] = {
    "decimal": lambda value, schema: decimal_text(value, schema.get("scale", 0)),
    "date": day,
    "time-millis": time_of_day(3),
    "time-micros": time_of_day(6),
    **{
        f"{local}timestamp-{unit}": moment(digits, zone)
        for local, zone in (("", "Z"), ("local-", ""))
        for unit, digits in (("millis", 3), ("micros", 6), ("nanos", 9))
    },
}
_OURS = "onetruth."


class AvroReader:
    """Raises ValueError for a schema that is not valid, and for bytes that do not fit it."""

    def __init__(self, schema: AvroSchema) -> None:
        self.schema, self.hash = schema, schema.hash
        named: dict[str, Any] = {}
        try:
            for text in schema.texts:
                self._parsed = fastavro.parse_schema(_with_our_types(json.loads(text)), named)
        except Exception as error:  # fastavro raises whatever its first wrong step does
            raise ValueError(f"{type(error).__name__}: {error}") from None

    def read(self, data: bytes) -> Any:
        stream = BytesIO(data)
        try:
            value = fastavro.schemaless_reader(stream, self._parsed)
        except Exception:
            raise ValueError("does not fit its Avro schema") from None
        # Avro has no tags, so the bytes of another schema often give values, and only their length betrays it.
        if stream.tell() != len(data):
            raise ValueError("is longer than its Avro schema allows")
        return value


def _with_our_types(schema: Any) -> Any:
    """fastavro's own logical types round long decimals, and know nothing of Debezium's."""
    if isinstance(schema, list):
        return list(map(_with_our_types, schema))
    if not isinstance(schema, dict):
        return schema
    parts = {key: _with_our_types(schema[key]) for key in ("type", "fields", "items", "values") if key in schema}
    schema = {key: value for key, value in schema.items() if key != "default"} | parts
    name = schema.pop("logicalType", None)
    if name == "decimal" or not (spelt := CONNECT_TYPES.get(schema.get("connect.name", ""))):
        spelt = _LOGICAL_TYPES.get(name)
    else:
        name = schema["connect.name"]
    if spelt and isinstance(kind := schema["type"], str):
        schema["logicalType"] = _OURS + name
        LOGICAL_READERS[f"{kind}-{_OURS}{name}"] = partial(_read_logical, spelt)
    return schema


def _read_logical(spelt: Spelling, value: Any, written: Any, _: object) -> str:
    return spelt(value, written | written.get("connect.parameters", {}))
