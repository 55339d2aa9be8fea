"""The states that a source's records have had, as far as they say who someone is."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from onetruth.ingest.keeping_out.placeholders import is_placeholder
from onetruth.ingest.keeping_out.sieve import Sieve


@dataclass(frozen=True)
class Version:
    source: str
    record: str
    """As `Sieve.record` gives it."""
    key: str | None = field(compare=False)
    values: Mapping[str, str] = field(compare=False)
    """By attribute, without placeholders."""
    batch: int = field(compare=False)
    line: int = field(compare=False)


def versions(sieve: Sieve, attributes: Collection[str], condition: str, exact: Collection[str] = ()) -> list[Version]:
    """The oldest first. A faulty row's cells may have shifted, so it says nothing. Nor does a delete."""
    columns = sieve.owners(attributes)
    cells = [sieve.exact(column) if column.attribute in exact else sieve.compared(column) for column in columns]
    found = []
    for line, record, key, *held in sieve.last_lines([sieve.record, sieve.key, *cells], condition):
        values = {
            str(column.attribute): value
            for column, value in zip(columns, held, strict=True)
            if value and not is_placeholder(value) and value not in (each.lower() for each in column.null_values)
        }
        found.append(Version(sieve.source.name, record, key, values, sieve.batch.id, line))
    return found
