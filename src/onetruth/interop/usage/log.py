"""The queries in a log that Snowflake, BigQuery, Databricks or Trino exported, as CSV or JSON."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from onetruth.errors import UsageError
from onetruth.interop.proposing.files import csv_rows, json_rows, read_text

_HEADERS = {
    "query_text": ("querytext", "query", "statementtext", "sql"),
    "user_name": ("username", "useremail", "executedby", "user"),
    "start_time": ("starttime", "creationtime", "created"),
    "database_name": ("databasename",),
    "schema_name": ("schemaname",),
    "execution_status": ("executionstatus", "state", "status"),
    "error": ("errorresult", "errorresultreason"),
}
_NEEDED = ("query_text", "user_name")
_NOTHING = ("", "null", "\\n")


class Query(NamedTuple):
    sql: str
    account: str
    day: date | None
    within: tuple[str, str]
    failed: bool


def queries_in(file: Path) -> Iterator[Query]:
    text = read_text(file)
    rows = json_rows if re.match(r"\s*[\[{]", text) else csv_rows
    for place, given in rows(text, file.name, _HEADERS, _NEEDED):
        row = {key: value for key, value in given.items() if value.lower() not in _NOTHING}
        failed = "error" in row or row.get("execution_status", "").lower().startswith(("fail", "incident", "cancel"))
        within = (row.get("database_name", ""), row.get("schema_name", ""))
        day = _day(place, row["start_time"]) if "start_time" in row else None
        yield Query(row.get("query_text", ""), row.get("user_name", "(unknown)"), day, within, failed)


def _day(place: str, text: str) -> date:
    """As the log has it, in whatever zone."""
    try:
        return date.fromisoformat(text[:10].replace("/", "-"))
    except ValueError:
        raise UsageError(f"{place}: its start_time is not an ISO time. Export it like 2026-03-01 09:30:00.") from None
