"""Links a loaded source's Silver columns to the Bronze columns that they are made from."""

from collections.abc import Sequence

from onetruth.catalog.compiling.carrying import carry_lineage
from onetruth.catalog.compiling.draft import Draft, DraftAsset
from onetruth.catalog.labels.marks import lasting
from onetruth.catalog.model import ColumnId, DescribedTopic, Edge, LandedBatch, TopicField
from onetruth.config.sources import Source
from onetruth.config.streams import Topic

# The system columns that hold nothing of the delivery's. `_payload` and `_fault` do.
STAMPS = frozenset(
    {
        "_source_system",
        "_batch_id",
        "_loaded_at",
        "_row_hash",
        "_line",
        "_op",
        "_lsn",
        "_xid",
        "_committed_at",
        "_topic",
        "_partition",
        "_offset",
        "_timestamp",
        "_key_schema",
        "_value_schema",
        "_run_id",
        "_schema_version",
    }
)


def link_loaded_sources(draft: Draft) -> None:
    sources = {source.name: source for source in draft.facts.governance.decisions.sources}
    for source in sources.values():
        _link(draft, source, draft.assets[source.bronze], draft.assets[source.silver])
    for asset in draft.assets.values():
        if not asset.properties.source:
            continue
        if asset.properties.source not in sources and (earlier := draft.earlier(asset)):
            carry_lineage(asset, earlier)
        for column in asset.columns.values():
            if column.name in STAMPS and not column.edges:
                column.settle("constant")


def _link(draft: Draft, source: Source, bronze: DraftAsset, silver: DraftAsset) -> None:
    for asset in (bronze, silver):
        asset.update(entitlements=source.entitlements)
    if not silver.complete:
        for promised in source.columns:
            silver.need(promised.name).type = promised.type
        silver.complete = True
    batches = [batch for batch in draft.facts.batches if batch.source == source.name]
    if source.kafka:
        for asset in (bronze, silver):
            asset.update(topic=_topic(source, source.kafka, batches))
    contract = {column.name.lower(): column for column in source.columns}
    earlier = draft.earlier(silver)
    if earlier and (raw := draft.earlier(bronze)):
        known = {**raw.dropped, **{old.name: tuple(sorted(lasting(earlier, old))) for old in earlier.columns}}
        bronze.dropped = {name: labels for name, labels in known.items() if labels and not silver.find(name)}
    for column in silver.columns.values():
        made_from = {
            held
            for batch in batches
            for name, held in batch.bronze_columns.items()
            if name.lower() == column.name.lower()
        }
        contracted = contract.get(column.name.lower())
        if contracted and not made_from and (bronze.find(column.name) or not bronze.complete):
            made_from = {column.name}
        for name in sorted(made_from):
            origin = bronze.need(name).name
            as_it_came = origin != "_payload" and (column.type or "").lower() in ("varchar", "text")
            column.reads(Edge(origin=(bronze.name, origin), kind="copy" if as_it_came else "expression"))
            if not as_it_came:
                value = f"_payload -> {column.name}" if origin == "_payload" else origin
                column.calculation = f"CAST({value} AS {column.type})"
        if not contracted and earlier:
            # The contract has dropped it, and --select has left the table as it was.
            for old in (old for old in earlier.columns if old.name == column.name):
                column.kept |= lasting(earlier, old)
                for edge in old.edges:
                    column.reads(edge)
    if source.mode == "merge":
        silver.filters |= {(origin, "group") for key in source.key for origin in _origins(silver, key)}
        silver.filters |= {(origin, "order") for origin in _origins(silver, source.newest_by)}


def _topic(source: Source, topic: Topic, batches: Sequence[LandedBatch]) -> DescribedTopic:
    """With every field that has come, whether or not the contract reads it."""
    read_from = {header: name for batch in batches for name, header in batch.headers.items()}
    names = dict.fromkeys([*(name for batch in batches for name in batch.new_fields), *read_from])
    types = {column.name: column.type for column in source.columns}
    fields = (TopicField(name=n, column=read_from.get(n), type=types.get(read_from.get(n, ""))) for n in names)
    return DescribedTopic(name=topic.topic, format=topic.format, envelope=topic.envelope, fields=tuple(fields))


def _origins(silver: DraftAsset, name: str | None) -> list[ColumnId]:
    column = silver.find(name) if name else None
    return list(column.edges) if column else []
