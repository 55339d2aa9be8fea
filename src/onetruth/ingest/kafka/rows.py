"""Lays messages out as Bronze rows."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from onetruth.engines.columns import Column
from onetruth.ingest.bronze import OPERATION
from onetruth.ingest.kafka.debezium import TRUNCATE
from onetruth.ingest.kafka.decoding import Decoded, Decoder, headers_text
from onetruth.state.streams import Loss

if TYPE_CHECKING:
    from confluent_kafka import Message

MESSAGE_COLUMNS = (
    Column(name="_topic", type="VARCHAR"),
    Column(name="_partition", type="INTEGER"),
    Column(name="_offset", type="BIGINT"),
    Column(name="_timestamp", type="TIMESTAMP WITH TIME ZONE"),
    OPERATION,
    *(Column(name=name, type="VARCHAR") for name in ("_key", "_headers", "_envelope")),
    *(Column(name=name, type="BLOB") for name in ("_raw_key", "_raw_value")),
    *(Column(name=name, type="VARCHAR") for name in ("_key_schema", "_value_schema")),
)
DECODED_COLUMNS = ("payload", "fault", "_op", "_key", "_envelope", "_key_schema", "_value_schema")
"""In the order of the fields of `Decoded`."""

_YEAR_10000 = 253_402_300_800_000


def message_rows(topic: str, messages: Sequence["Message"], decoder: Decoder) -> pa.Table:
    keys, values = [each.key() for each in messages], [each.value() for each in messages]
    partitions = [each.partition() or 0 for each in messages]
    times = [time if 0 <= (time := each.timestamp()[1]) < _YEAR_10000 else None for each in messages]
    columns = {
        "_topic": pa.repeat(topic, len(messages)),
        "_partition": pa.array(partitions, pa.int32()),
        "_offset": pa.array([each.offset() for each in messages], pa.int64()),
        "_timestamp": pa.array(times, pa.timestamp("ms", "UTC")),
        "_headers": pa.array(list(map(_headers, messages)), pa.string()),
        "_raw_key": pa.array(keys, pa.binary()),
        "_raw_value": pa.array(values, pa.binary()),
    }
    table = pa.table(columns | decoded_columns(list(map(decoder.decode, keys, values))))
    in_order = table.take(pc.sort_indices(pa.array(_latest_so_far(partitions, times), pa.int64())))
    return in_order.append_column("line", pa.array(range(1, len(messages) + 1), pa.int64()))


def decoded_columns(decoded: Sequence[Decoded]) -> dict[str, pa.Array]:
    columns = zip(DECODED_COLUMNS, zip(*decoded, strict=True), strict=True)
    return {name: pa.array(cells, pa.string()) for name, cells in columns}


def whole_records(rows: pa.Table) -> int:
    """A delete has only its key."""
    is_row = pc.fill_null(pc.not_equal(rows["_op"], "delete"), True)
    return int(pc.sum(pc.and_(is_row, rows["fault"].is_null())).as_py())


def truncates_in(rows: pa.Table) -> list[Loss]:
    """One dead letter among a thousand rows blocks nothing, though this one makes the whole table wrong."""
    found = rows.select(["_partition", "_offset"]).filter(pc.equal(rows["fault"], TRUNCATE))
    words = "the TRUNCATE at offset {_offset} of partition {_partition} is not applied, so Silver keeps the older rows"
    return [Loss(in_words=words.format(**place), found_at=datetime.now(UTC)) for place in found.to_pylist()]


def label_of(topic: str, rows: pa.Table) -> str:
    spans = rows.group_by("_partition").aggregate([("_offset", "min"), ("_offset", "max")]).sort_by("_partition")
    named = [f"{s['_partition']}:{s['_offset_min']}-{s['_offset_max']}" for s in spans.to_pylist()]
    return f"topic {topic} " + " ".join(named[:4] + [f"and {len(named) - 4} more"] * (len(named) > 4))


def _headers(message: "Message") -> str | None:
    try:
        headers = message.headers()
    except (UnicodeDecodeError, SystemError):  # the client insists that their names are UTF-8
        return None
    return headers_text(list(headers.items() if isinstance(headers, dict) else headers)) if headers else None


def _latest_so_far(partitions: Sequence[int], times: Sequence[int | None]) -> list[int]:
    """Sorting by this keeps each partition's own order, and puts the partitions together by time."""
    latest, found = dict.fromkeys(partitions, 0), []
    for partition, time in zip(partitions, times, strict=True):
        if time and time > latest[partition]:
            latest[partition] = time
        found.append(latest[partition])
    return found
