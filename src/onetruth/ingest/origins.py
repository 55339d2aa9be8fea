"""Where each of a contract's columns is in a batch."""

from dataclasses import dataclass

from onetruth.config.sources import Source
from onetruth.errors import Refusal
from onetruth.ingest.formats.layout import Layout
from onetruth.ingest.matching import locate
from onetruth.state.records import Batch


@dataclass(frozen=True)
class Origin:
    header: str
    bronze_column: str


def origins(batch: Batch, source: Source) -> dict[str, Origin]:
    layout = Layout.model_validate(batch.layout)
    try:
        places = locate(layout, source.columns)
    except Refusal:
        return {}  # an old batch, behind a snapshot, that today's contract does not fit
    headers = {column.name: column.header for column in layout.columns}
    return {
        column.name: Origin(headers[place.column], place.column)
        if place.column
        else Origin(".".join(place.paths[0]), "_payload")
        for column, place in zip(source.columns, places, strict=True)
        if place.column or place.paths
    }
