"""An answer as JSON, CSV or Arrow, whichever the caller accepts."""

import json
import re
from collections.abc import Mapping
from typing import Any

from onetruth.access.answer_data import csv_lines, json_lines
from onetruth.access.results import QueryResult
from onetruth.server.replies import JSON, Declined, Reply, reply_of

CSV = "text/csv"
ARROW = "application/vnd.apache.arrow.stream"
_MEANT = {JSON: JSON, CSV: CSV, ARROW: ARROW, "*/*": JSON, "application/*": JSON, "text/*": CSV}
_QUALITY = re.compile(r";\s*q=([01](?:\.[0-9]*)?)")
# Proxies refuse a response whose headers pass a few kilobytes.
_LONGEST_HEADER = 3_000


def accepted(header: str | None) -> str:
    offers = []
    for position, part in enumerate((header or JSON).lower().split(",")):
        name, quality = part.partition(";")[0].strip(), _QUALITY.search(part)
        if name in _MEANT and (weight := float(quality[1]) if quality else 1):
            offers.append((-weight, "*" in name, position, _MEANT[name]))
    if not offers:
        raise Declined(406, f"Accept one of {JSON}, {CSV} and {ARROW}.")
    return min(offers)[-1]


def answer_as(result: QueryResult, more: Mapping[str, Any], media_type: str, most: int) -> Reply:
    headers = {"Onetruth-Release": str(result.receipt.release or "")}
    if media_type == JSON:
        return reply_of(json_lines(result, **more), JSON, most, headers)
    if media_type == ARROW:
        return reply_of([_arrow(result)], ARROW, most, headers)
    receipt = json.dumps(result.receipt.model_dump(mode="json", exclude={"batches", "details", "masks"}))
    if len(receipt) > _LONGEST_HEADER:
        receipt = json.dumps({"release": result.receipt.release, "truncated": True})
    return reply_of(csv_lines(result, guard=lambda _: None), CSV, most, headers | {"Onetruth-Receipt": receipt})


def _arrow(result: QueryResult) -> bytes:
    import pyarrow

    table = result.arrow().replace_schema_metadata({"receipt": result.receipt.model_dump_json()})
    sink = pyarrow.BufferOutputStream()
    with pyarrow.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())
