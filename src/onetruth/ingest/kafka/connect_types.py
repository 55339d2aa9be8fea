"""Kafka Connect's and Debezium's encodings of decimals, dates and times, as the text that a contract reads."""

from base64 import b64decode
from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

_EPOCH = datetime(1970, 1, 1)

Spelling = Callable[[Any, Mapping[str, Any]], str]
"""Takes a value, and the parameters of its type."""


def decimal_text(unscaled: bytes | str, scale: int | str) -> str:
    """Exact at any length: arithmetic on a Decimal would round it."""
    whole = b64decode(unscaled, validate=True) if isinstance(unscaled, str) else unscaled
    if abs(int(scale)) > 1000:
        raise ValueError("the scale is absurd")
    return format(Decimal(f"{int.from_bytes(whole, signed=True)}e{-int(scale)}"), "f")


def day(days: int, _: object) -> str:
    return (date(1970, 1, 1) + timedelta(days=days)).isoformat()


def moment(digits: int, zone: str = "") -> Spelling:
    """For a count of seconds since 1970 with `digits` decimal places."""

    def spelt(count: int, _: object) -> str:
        seconds, part = divmod(count, 10**digits)
        fraction = f".{part:0{digits}}".rstrip("0") if part else ""
        return f"{(_EPOCH + timedelta(seconds=seconds)).isoformat()}{fraction}{zone}"

    return spelt


def time_of_day(digits: int) -> Spelling:
    def spelt(count: int, _: object) -> str:
        # MySQL's TIME is a duration too, so this may pass 24 hours, which the contract then judges.
        seconds, part = divmod(abs(count), 10**digits)
        fraction = f".{part:0{digits}}".rstrip("0") if part else ""
        return f"{'-' * (count < 0)}{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"

    return spelt


def _decimal(value: Any, parameters: Mapping[str, Any]) -> str:
    # With decimal.format=NUMERIC, the JSON converter writes a plain number under the same schema.
    is_encoded = isinstance(value, bytes) or type(value) is str
    return decimal_text(value, parameters["scale"]) if is_encoded else str(value)


CONNECT_TYPES: Mapping[str, Spelling] = {
    "org.apache.kafka.connect.data.Decimal": _decimal,
    "org.apache.kafka.connect.data.Date": day,
    "org.apache.kafka.connect.data.Time": time_of_day(3),
    "org.apache.kafka.connect.data.Timestamp": moment(3),
    "io.debezium.data.VariableScaleDecimal": lambda value, _: decimal_text(value["value"], value["scale"]),
    "io.debezium.time.Date": day,
    "io.debezium.time.Time": time_of_day(3),
    "io.debezium.time.MicroTime": time_of_day(6),
    "io.debezium.time.NanoTime": time_of_day(9),
    "io.debezium.time.Timestamp": moment(3),
    "io.debezium.time.MicroTimestamp": moment(6),
    "io.debezium.time.NanoTimestamp": moment(9),
}


def unwrapped(document: Any) -> Any:
    """The payload of a document that Connect's JSON converter wrote with its schema. Any other is left as it is."""
    if isinstance(document, dict) and document.keys() == {"schema", "payload"}:
        schema = document["schema"]
        if schema is None or (isinstance(schema, dict) and "type" in schema):
            return _plain(document["payload"], schema)
    return document


def _plain(value: Any, schema: Any) -> Any:
    if value is None or not schema:
        return value
    if spelt := CONNECT_TYPES.get(schema.get("name")):
        return spelt(value, schema.get("parameters", {}))
    if schema["type"] == "struct":
        fields = {field["field"]: field for field in schema["fields"]}
        return {name: _plain(part, fields.get(name)) for name, part in value.items()}
    if schema["type"] == "array":
        return [_plain(item, schema["items"]) for item in value]
    return value
