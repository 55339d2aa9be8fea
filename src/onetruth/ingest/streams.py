"""What is different about batches that are slices of one stream."""

from collections.abc import Sequence

from onetruth.config.sources import Source
from onetruth.ingest.formats.layout import Layout
from onetruth.ingest.formats.names import Headers
from onetruth.state.records import Batch


def since_reset(batches: Sequence[Batch]) -> Sequence[Batch]:
    """The batches that Silver is made of."""
    return batches[max((place for place, batch in enumerate(batches) if batch.resets), default=0) :]


def as_stream(source: Source, batches: Sequence[Batch]) -> Source:
    """The contract, in which a batch may lack a column that the table has gained since, or other messages have."""
    witnesses = batches if Layout.model_validate(batches[-1].layout).is_json else batches[-1:]
    headers = Headers({column["header"] for batch in witnesses for column in batch.layout.get("columns", ())})
    columns = (c.model_copy(update={"optional": True}) if headers.fit([c]) else c for c in source.columns)
    return source.model_copy(update={"columns": tuple(columns)})
