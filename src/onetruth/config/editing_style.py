"""Writes new values as YAML, the way that a person would."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from pydantic import BaseModel

from onetruth.config.editing_nodes import Bare, is_typed

_WIDTH = 120
_PLAIN = re.compile(r"[^\W_][\w .*/@()'+=;%-]*(?<! )|_[\w.*-]*")
_JSON_LITERAL = re.compile(r"true|false|-?(0|[1-9]\d*)(\.\d+)?")


def as_read(value: object) -> Any:
    """A copy of `value` as onetruth would read it back: text, lists and mappings."""
    if isinstance(value, BaseModel):
        return as_read(value.model_dump(mode="json", by_alias=True, exclude_defaults=True))
    if isinstance(value, Mapping):
        return {str(key): as_read(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [as_read(item) for item in value]
    if isinstance(value, bool | int | float):
        return Bare(json.dumps(value))
    if isinstance(value, date):
        return Bare(value.isoformat())
    if value is None or isinstance(value, str):
        return value
    raise TypeError(f"A {type(value).__name__} cannot be written as YAML.")


@dataclass(frozen=True)
class Style:
    newline: str = "\n"
    json: bool = False

    def inline(self, value: Any, quote: str = "") -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{self.inline(key)}: {self.inline(item)}" for key, item in value.items()) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(self.inline, value)) + "]"
        if value is None:
            return "null"
        if quote == "'" and value.isprintable():
            return "'" + str(value).replace("'", "''") + "'"
        if isinstance(value, Bare) and (not self.json or _JSON_LITERAL.fullmatch(value)):
            return str(value)
        if not self.json and quote != '"' and _PLAIN.fullmatch(value) and not is_typed(value):
            return str(value)
        return "".join(map(_visible, json.dumps(value, ensure_ascii=False)))

    def pair(self, key: str, value: Any, indent: int) -> str:
        """A key and its value in block style, starting at the column `indent`."""
        line = f"{self.inline(key)}: {self.inline(value)}"
        if not value or isinstance(value, str) or (_fits(line, indent) and not _is_entries(value)):
            return line
        lead = self.newline + " " * (indent + 2)
        if isinstance(value, dict):
            return f"{self.inline(key)}:{lead}{self.mapping(value, indent + 2)}"
        return f"{self.inline(key)}:" + "".join(lead + self.item(item, indent + 2, indent > 0) for item in value)

    def item(self, value: Any, indent: int, flow: bool) -> str:
        """An item of a list in block style. With `flow`, a mapping takes one line if it fits in one."""
        line = f"- {self.inline(value)}"
        if not value or not isinstance(value, dict):
            return line
        if flow and _fits(line, indent) and not any(map(_is_entries, value.values())):
            return line
        return f"- {self.mapping(value, indent + 2)}"

    def mapping(self, value: dict[str, Any], indent: int) -> str:
        return (self.newline + " " * indent).join(self.pair(key, item, indent) for key, item in value.items())


def _visible(character: str) -> str:
    if character.isprintable():
        return character
    return f"\\u{ord(character):04x}" if ord(character) <= 0xFFFF else f"\\U{ord(character):08x}"


def _fits(line: str, indent: int) -> bool:
    return indent + len(line) <= _WIDTH


def _is_entries(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)
