"""Reads one of dbt's JSON files into a typed value, and words what is wrong with it."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, ValidationError, model_validator

from onetruth.errors import ConfigError
from onetruth.values import Value

REMAKE = "Write it again with: dbt docs generate"


class Part(Value):
    """A part of a dbt artifact. Its shape drifts between versions, so other fields are ignored and null is absent."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _present(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return cls.reshape({key: value for key, value in data.items() if value is not None})

    @classmethod
    def reshape(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Moves fields from where some version of dbt writes them to where this value has them."""
        return data


Document = TypeVar("Document", bound=Part)


def dig(data: Any, *keys: str) -> Any:
    """The value under nested keys, or None."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def listed(value: Any) -> list[Any]:
    """Many of dbt's fields take one value or a list of them."""
    return value if isinstance(value, list) else [] if value is None else [value]


def read_document(path: Path, kind: str, model: type[Document], oldest: int = 1) -> Document:
    """`kind` is the artifact's name in dbt's schemas, and `oldest` the lowest schema version that is understood."""
    data = _parse(path)
    schema = re.search(r"/dbt/([\w-]+)/v(\d{1,6})", str(dig(data, "metadata", "dbt_schema_version")))
    if not schema:
        raise ConfigError(f"{path}: is not dbt's {kind}.json: it has no metadata.dbt_schema_version.")
    if schema[1] != kind:
        raise ConfigError(f"{path}: is dbt's {schema[1]} file, not its {kind}.json.")
    if int(schema[2]) < oldest:
        raise ConfigError(f"{path}: has schema v{schema[2]}, which is too old. Write it with dbt 1.2 or later.")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        where = ".".join(map(str, problem["loc"]))
        raise ConfigError(f"{path}: {where} is not as dbt writes it: {problem['msg'].lower()}. {REMAKE}") from None


def _parse(path: Path) -> Any:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read: {error.strerror}.") from None
    if not content.strip():
        raise ConfigError(f"{path}: is empty. {REMAKE}")
    if content.startswith((b"\x1f\x8b", b"PK\x03\x04")):
        raise ConfigError(f"{path}: is compressed. Unpack it first.")
    try:
        return json.loads(content)
    except UnicodeDecodeError:
        raise ConfigError(f"{path}: is not UTF-8 text. {REMAKE}") from None
    except json.JSONDecodeError as error:
        text = error.doc.strip()
        cut = text.startswith("{") and (
            error.pos >= len(text) or error.msg.startswith("Unterminated") or text[-1] != "}"
        )
        cause = "is cut short, or dbt is still writing it" if cut and error.msg != "Extra data" else "is not valid JSON"
        raise ConfigError(f"{path}:{error.lineno}: {cause} ({error.msg}, column {error.colno}). {REMAKE}") from None
    except (RecursionError, ValueError):
        raise ConfigError(f"{path}: holds a value that is nested too deeply or is too long. {REMAKE}") from None
