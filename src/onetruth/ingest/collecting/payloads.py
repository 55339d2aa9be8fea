"""Makes the JSON text of each record that a collector gives. Text that is given stays exactly as it is."""

import dataclasses
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from onetruth.errors import UsageError
from onetruth.ingest.formats.exact_json import dump

_SPACE = re.compile(r"[ \t\r\n]*")
_SKIP = json.JSONDecoder(parse_int=len, parse_float=len).raw_decode


def payloads_of(given: object) -> Iterator[str]:
    """Of a record, a table, or an iterable of either, such as pages."""
    if isinstance(given, str | bytes):
        yield _text(given)
    elif isinstance(given, Mapping):
        yield _record(given)
    elif isinstance(given, BaseModel):
        yield _record(given.model_dump(by_alias=True))
    elif dataclasses.is_dataclass(given) and not isinstance(given, type):
        yield _record(dataclasses.asdict(given))
    elif isinstance(given, tuple) and hasattr(given, "_asdict"):
        yield _record(given._asdict())
    elif hasattr(given, "__arrow_c_stream__"):
        yield from _table(given)
    elif isinstance(given, tuple) and any(isinstance(item, str | int | float) for item in given):
        raise UsageError("A row of values has no names. Give each record as a dict.")
    elif isinstance(given, Iterable):
        if any(kind.__module__.partition(".")[0] == "dlt" for kind in type(given).__mro__):
            _prepare_dlt(given)
        for item in given:
            yield from payloads_of(item)
    else:
        raise UsageError(f"A value of the type {type(given).__name__} is no record. Give a dict, or JSON text.")


def payloads_in(body: bytes, has_lines: bool) -> list[str]:
    """Of a JSON array, or of JSON Lines. A line that is not valid lands, and becomes a dead letter."""
    text = _text(body).removeprefix("\ufeff")
    if has_lines:
        return [line.removesuffix("\r") for line in text.split("\n") if line.strip()]
    try:
        return list(_items(text))
    except (ValueError, RecursionError):
        raise UsageError("The page is not a whole JSON array. Send an array of objects, or JSON Lines.") from None


def _items(text: str) -> Iterator[str]:
    def after_space(at: int) -> int:
        return _SPACE.match(text, at).end()  # type: ignore[union-attr]

    at, before = after_space(0), "["
    if re.fullmatch(r"\[[ \t\r\n]*\][ \t\r\n]*", text[at:]):
        return
    while text.startswith(before, at):
        start = after_space(at + 1)
        end = _SKIP(text, start)[1]
        yield text[start:end]
        at, before = after_space(end), ","
    if before == "[" or text[at:].rstrip(" \t\r\n") != "]":
        raise ValueError


def _record(record: Mapping[Any, Any]) -> str:
    try:
        return _text(dump(dict(record), with_bytes=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"A record cannot be written as JSON: {error}.") from None


def _text(given: str | bytes) -> str:
    try:
        return (given.encode() if isinstance(given, str) else given).decode()
    except UnicodeError:
        raise UsageError("A record is not valid Unicode. Bytes must be UTF-8.") from None


def _table(table: Any) -> Iterator[str]:
    import pyarrow

    for batch in pyarrow.RecordBatchReader.from_stream(table):
        for start in range(0, batch.num_rows, 10_000):
            yield from map(_record, batch.slice(start, 10_000).to_pylist())


def _prepare_dlt(given: Any) -> None:
    os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
    if len(names := list(getattr(given, "selected_resources", ()))) > 1:
        raise UsageError(f"This dlt source has several tables: {', '.join(names)}. Collect one resource at a time.")
