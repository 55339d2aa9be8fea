"""The contract type that holds each field of an Avro record."""

import json
from typing import Any

from onetruth.lake.messages import AvroSchema

_PLAIN = {"boolean": "boolean", "int": "integer", "long": "bigint", "float": "float", "double": "double"}
_NESTED = ("record", "array", "map")
_BY_ENDING = {"date": "date", "time": "time", "timestamp": "timestamp", "zonedtimestamp": "timestamptz", "uuid": "uuid"}


def field_types(schema: AvroSchema, in_envelope: bool) -> dict[str, str]:
    """Empty if it is not a record."""
    named: dict[str, Any] = {}
    parts = [json.loads(text, object_hook=lambda part: _noted(part, named)) for text in schema.texts]

    def resolved(kind: Any) -> Any:
        if isinstance(kind, list):
            others = [each for each in kind if each != "null"]
            return resolved(others[0]) if len(others) == 1 else {"type": "union"}
        if isinstance(kind, str):
            return named.get(kind.rpartition(".")[2], {"type": kind})
        return kind if isinstance(kind["type"], str) else resolved(kind["type"])

    fields = {field["name"]: resolved(field["type"]) for field in resolved(parts[-1]).get("fields", ())}
    if in_envelope:
        fields = {field["name"]: resolved(field["type"]) for field in fields.get("after", {}).get("fields", ())}
    return {name: _contract_type(kind) for name, kind in fields.items()}


def _noted(part: dict[str, Any], named: dict[str, Any]) -> dict[str, Any]:
    if part.get("type") in ("record", "enum", "fixed") and isinstance(part.get("name"), str):
        named[part["name"].rpartition(".")[2]] = part
    return part


def _contract_type(kind: dict[str, Any]) -> str:
    logical, connect = kind.get("logicalType", ""), kind.get("connect.name", "").rpartition(".")[2].lower()
    if logical == "decimal" and kind.get("scale", 0) <= 38:
        # Connect writes 64 where it was given no precision.
        return f"decimal({min(kind.get('precision', 38), 38)},{kind.get('scale', 0)})"
    if connect.endswith("decimal"):
        return "varchar"
    word = connect.removeprefix("micro").removeprefix("nano")
    if typed := _BY_ENDING.get(word):
        return typed
    if typed := _BY_ENDING.get(logical.removeprefix("local-").partition("-")[0]):
        return "timestamptz" if logical.startswith("timestamp") else typed
    return "json" if kind["type"] in (*_NESTED, "union") else _PLAIN.get(kind["type"], "varchar")
