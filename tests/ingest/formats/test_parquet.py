import io
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from ingest.formats.deliveries import land, refusal


def parquet(columns, names=None):
    pq.write_table(pa.table(columns, names=names), out := io.BytesIO())
    return out.getvalue()


def test_values_come_through_exactly():
    cases = {
        "ubigint": (pa.array([2**64 - 1], pa.uint64()), "18446744073709551615"),
        "decimal(38,3)": ([Decimal("12345678901234567890.125")], "12345678901234567890.125"),
        "double": ([0.1 + 0.2], "0.30000000000000004"),
        "float": (pa.array([0.1], pa.float32()), "0.1"),
        "date": ([date(2024, 2, 29)], "2024-02-29"),
        "timestamptz": ([datetime(2025, 1, 2, 3, 4, 5, 6, tzinfo=UTC)], "2025-01-02 03:04:05.000006+00"),
        "varchar": (["Café".encode()], "Café"),
        "text": ([""], ""),
        "json": ([{"n": [Decimal("12345678901234567.89")]}], '{"n":[12345678901234567.89]}'),
    }
    names = [f"c{9 - n}" for n in range(len(cases))]
    content = parquet([values for values, _ in cases.values()], names)
    landed = land(content, dict(zip(names, cases, strict=True)), "a.parquet")
    assert (landed.clean, landed.lines) == ([tuple(text for _, text in cases.values())], [1])


def test_the_contract_is_as_strict_as_for_text():
    content = parquet({"n": [12.0, 12.5, 1.0], "at": pa.array([1000, 1000, 1001], pa.timestamp("ns"))})
    landed = land(content, {"n": "bigint", "at": "timestamp"}, "a.parquet")
    assert landed.rows == [("12", "1970-01-01 00:00:00.000001")]
    assert landed.reasons == {2: "n is not a whole number", 3: "at is finer than a microsecond"}
    assert landed.dead[0]["raw"] == '["12.5","1970-01-01 00:00:00.000001"]'


def test_a_stored_infinity_is_a_value_but_none_is_made():
    content = parquet({"v": [float("inf"), 1e300, 1.5]})
    assert land(content, {"v": "double"}, "a.parquet").clean == [("inf",), ("1e+300",), ("1.5",)]
    assert land(content, {"v": "float"}, "a.parquet").reasons == {2: "v is out of range for float"}


def test_bytes_that_are_not_text_are_kept_in_hex():
    assert land(parquet({"v": [b"a", b"\xff"]}), {"v": "varchar"}, "a.parquet").clean == [("61",), ("ff",)]


def test_what_duckdb_would_rename_or_round_is_refused():
    assert "more than once" in refusal(parquet([[1], [2]], ["v", "V"]), {"v": "bigint"}, "a.parquet")
    wide = parquet({"v": pa.array([Decimal(1)], pa.decimal256(50, 2))})
    assert "over 38 digits" in refusal(wide, {"v": "varchar"}, "a.parquet")
