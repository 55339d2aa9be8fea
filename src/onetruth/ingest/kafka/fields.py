"""A topic's fields. One that a few messages lack has not been dropped, so it stays in the layout for a while."""

from onetruth.config.sources import Source
from onetruth.ingest.formats.layout import FileColumn, Layout
from onetruth.ingest.formats.limits import MAX_COLUMNS
from onetruth.ingest.formats.names import Headers, bronze_names
from onetruth.state.records import Batch

NEEDED_LASTS, OTHER_LASTS = 1000, 1_000_000
"""How many records may lack a field, by whether the contract needs it, before it counts as dropped."""


def with_recent_fields(source: Source, batch: Batch, before: Batch | None, records: int) -> Batch:
    """`records` counts the batch's messages that could have had every field."""
    if before is None or not before.layout:
        return batch
    layout, earlier = Layout.model_validate(batch.layout), Layout.model_validate(before.layout).columns
    headers = Headers(column.header for column in earlier)
    needed = {place for column in source.columns if not column.optional for place in headers.matching(column)}
    absent = {
        column.header: column.absent_for + records
        for place, column in enumerate(earlier)
        if column.absent_for + records < (NEEDED_LASTS if place in needed else OTHER_LASTS)
    }
    own = dict.fromkeys((column.header for column in layout.columns), 0)
    fields = absent | own if len(absent | own) <= MAX_COLUMNS else own
    named = zip(bronze_names(list(fields)), fields.items(), strict=True)
    columns = tuple(FileColumn(name=name, header=header, absent_for=count) for name, (header, count) in named)
    return batch.model_copy(update={"layout": layout.model_copy(update={"columns": columns}).model_dump(mode="json")})
