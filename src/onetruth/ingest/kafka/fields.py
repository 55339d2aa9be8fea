"""A topic's fields. One that a few messages lack has not been dropped, so it stays in the layout for a while."""

from onetruth.config.sources import Source
from onetruth.ingest.formats.layout import FileColumn, Layout
from onetruth.ingest.formats.names import Headers
from onetruth.state.records import Batch

NEEDED_LASTS, OTHER_LASTS = 1000, 1_000_000
"""How many records may lack a field, by whether the contract needs it, before it counts as dropped."""
_MOST_CARRIED = 500


def with_recent_fields(source: Source, batch: Batch, before: Batch | None, records: int) -> Batch:
    """`records` counts the batch's messages that could have had every field."""
    if before is None or not before.layout:
        return batch
    layout, earlier = Layout.model_validate(batch.layout), Layout.model_validate(before.layout).columns
    headers = Headers(column.header for column in earlier)
    needed, read = headers.read_by(c for c in source.columns if not c.optional), headers.read_by(source.columns)
    own = {column.header: column for column in layout.columns}
    fields: dict[str, FileColumn] = {}
    for place, column in enumerate(earlier):
        absent_for = 0 if own.pop(column.header, None) else column.absent_for + records
        has_room = place in read or place < _MOST_CARRIED
        if not absent_for or (has_room and absent_for < (NEEDED_LASTS if place in needed else OTHER_LASTS)):
            fields[column.name] = column.model_copy(update={"absent_for": absent_for})
    for column in own.values():
        name = column.name
        while name in fields:
            name += "_"
        fields[name] = column.model_copy(update={"name": name})
    columns = tuple(fields.values())
    return batch.model_copy(update={"layout": layout.model_copy(update={"columns": columns}).model_dump(mode="json")})
