"""Loads and types a plain CSV file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.parquet import scan, write_parquet
from onetruth.engines.duckdb.quoting import file_list, identifier, identifiers, literal


def load(
    database: Database, file: Path, names: Sequence[str], fixed: Mapping[str, str], columns: Sequence[Column], out: Path
) -> int:
    types = ", ".join(f"{literal(name)}: 'varchar'" for name in names)
    values = {name: literal(text) for name, text in fixed.items()} | {name: identifier(name) for name in names}
    values |= {"_line": "row_number() over () + 1", "_row_hash": f"md5(concat_ws(chr(31), {identifiers(names)}))"}
    select = ", ".join(f"{values.get(c.name, 'null')} as {identifier(c.name)}" for c in columns)
    rows = f"read_csv({file_list([file])}, auto_detect = false, header = true, columns = {{{types}}})"
    return write_parquet(database, f"select {select} from {rows}", columns, out)


def split(
    database: Database,
    bronze: Path,
    columns: Sequence[Column],
    silver: Sequence[Column],
    dead: Sequence[Column],
    fixed: Mapping[str, str],
    accepted: Path,
    rejected: Path,
) -> tuple[int, int]:
    named = [(identifier(c.name), c) for c in silver[:-3]]
    cases = " ".join(
        f"when {n} is not null and try_cast({n} as {c.type}) is null then {literal(c.name + ': not a ' + c.type.lower())}"
        for n, c in named
    )
    rows = f"(select *, case {cases} end as _reason from ({scan(columns, [bronze])}))"
    good = write_parquet(database, f"from {rows} where _reason is null", silver, accepted)
    values = ", ".join(f"{literal(text)} as {identifier(name)}" for name, text in fixed.items())
    raw = f"concat_ws(',', {', '.join(n for n, _ in named)})"
    query = f"select {values}, _batch_id batch_id, _line line, _row_hash row_hash, _reason reason, {raw} raw from {rows} where _reason is not null"
    bad = write_parquet(database, query, dead, rejected)
    if not bad:
        rejected.unlink()
    return good, bad
