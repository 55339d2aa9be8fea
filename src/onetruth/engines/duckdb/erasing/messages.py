"""Finds a subject in what Bronze keeps of a message beside its payload."""

from collections.abc import Callable, Sequence
from functools import partial

from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.erasing import conditions as sql
from onetruth.engines.duckdb.loading.records import pointer


def undecoded_texts(database: Database, carve: Callable[[bytes], str]) -> tuple[str, str]:
    """The text in a key and in a value that could not be decoded. Each is NULL otherwise."""
    carved = sql.function(database, partial(_from_hex, carve), "VARCHAR")
    return (
        f"(case when _key is null and _raw_key is not null then {carved('hex(_raw_key)')} end)",
        f"(case when _fault is not null and _raw_value is not null then {carved('hex(_raw_value)')} end)",
    )


def text_before(path: Sequence[str]) -> str:
    """What a field held before the change that an envelope tells of."""
    return f"try(json_extract_string(_envelope, {pointer(['before', *path])}))"


def _from_hex(carve: Callable[[bytes], str], digits: str) -> str:
    return carve(bytes.fromhex(digits))
