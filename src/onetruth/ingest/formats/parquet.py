"""Reads Parquet. Its values become text that casts back to them exactly."""

from pathlib import Path

from onetruth.engines.duckdb.database import QueryError
from onetruth.engines.duckdb.loading.foreign import foreign_fields, foreign_rows
from onetruth.errors import Refusal
from onetruth.ingest.formats.layout import FileColumn, Layout, Reading, Split
from onetruth.ingest.formats.limits import MAX_NESTING, check_width
from onetruth.ingest.formats.names import bronze_names


def read_parquet(file: Path, reading: Reading) -> Split:
    try:
        fields = foreign_fields(reading.folder, file)
        check_width(len(fields))
        for field in fields:
            if field.depth > MAX_NESTING:
                raise Refusal(f'column "{field.name}" is nested deeper than the limit of {MAX_NESTING} levels.')
            if field.digits > 38:
                raise Refusal(f'column "{field.name}" has decimals of over 38 digits. Deliver it as text.')
        rows = foreign_rows(reading.folder, file)
    except (QueryError, UnicodeDecodeError):
        raise Refusal("is damaged or cut short: it cannot be read as Parquet. Deliver it again.") from None
    headers = [field.name for field in fields]
    reading.notes.extend(f'column "{headers[position]}" is binary, and is kept in hex' for position in rows.binary)
    columns = tuple(
        FileColumn(name=name, header=headers[position], typed=position in rows.numeric, stored_as=rows.types[position])
        for position, name in enumerate(bronze_names(headers, reading.known))
    )
    return Split(Layout(format="parquet", columns=columns), rows.query)
