"""A type that Iceberg cannot hold is cast without loss, or refused by name."""

import pytest
from pyiceberg.table import StaticTable

from onetruth import Refusal
from onetruth.engines.duckdb.database import Database
from onetruth.lake.store import Lake
from onetruth.lake.tables import rows_of, store_query

KEPT = [
    "(-128)::tinyint",
    "255::utinyint",
    "4294967295::uinteger",
    "18446744073709551615::ubigint",
    "99999999999999999999999999999999999999::hugeint",
    "123456789012345678901234567890123456789012345::bignum",
    "1234567890123456.78::decimal(18,2)",
    "0.5::decimal(2,1)",
    "0.1::float",
    "'nan'::double",
    "'infinity'::date",
    "timestamp_ns '2026-01-02 03:04:05.123456'",
    "timestamp_s '2026-01-02 03:04:05'",
    "timestamptz '2026-01-02 03:04:05+02'",
    "time '23:59:59.999999'",
    "timetz '10:00:00+05:30'",
    "interval '1 month 2 days 3 seconds'",
    "'{\"a\": 1.10}'::json",
    "'b'::enum('b', 'a')",
    "'0101'::bit",
    "'\\x00\\xFF'::blob",
    "'00000000-0000-0000-0000-000000000001'::uuid",
    "[1, null, 3]::integer[3]",
    "[{'a b': 1::hugeint, 'c': [map {'k': 2::utinyint}]}]",
    "null",
]
REFUSED = [
    "170141183460469231731687303715884105727::hugeint",
    "timestamp_ns '2026-01-02 03:04:05.123456789'",
    "[timestamp_ns '2026-01-02 03:04:05.123456789']",
    "union_value(a := 1)",
    "1::variant",
]


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path / "a [folder] x=1")


@pytest.fixture
def database(tmp_path):
    with Database(tmp_path / "spill") as opened:
        yield opened


@pytest.mark.parametrize("value", KEPT)
def test_a_value_comes_back_with_its_type_and_iceberg_reads_it(lake, database, value):
    query = f'select {value} as "odd name" union all select null'
    table = store_query(lake, database, "gold.t", query, None)
    spelt = 'select typeof("odd name"), "odd name"::varchar from ({})'
    assert database.run(spelt.format(rows_of(lake, table))) == database.run(spelt.format(query))
    outside = StaticTable.from_metadata(str(lake.path(table.metadata))).scan().to_arrow()
    assert (len(outside), outside["odd name"][0].is_valid) == (2, value != "null")


@pytest.mark.parametrize("value", REFUSED)
def test_a_value_that_would_change_is_refused_by_its_column(lake, database, value):
    with pytest.raises(Refusal, match='column "odd" has the type'):
        store_query(lake, database, "gold.t", f"select {value} as odd", None)
