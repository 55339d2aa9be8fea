"""Writes the Iceberg v2 metadata of one version of a table.

Each version stands alone, with one snapshot and one manifest. History is kept by releases, so a commit costs the same
after a thousand of them, and a release can be expired or moved without touching another.
"""

import hashlib
import logging
import uuid
from pathlib import Path

import pyarrow.parquet
from pyiceberg.io.pyarrow import (
    PyArrowFileIO,
    compute_statistics_plan,
    data_file_statistics_from_parquet_metadata,
    parquet_path_to_id_mapping,
)
from pyiceberg.manifest import (
    DataFile,
    DataFileContent,
    FileFormat,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestFile,
    read_manifest_list,
    write_manifest,
    write_manifest_list,
)
from pyiceberg.partitioning import UNPARTITIONED_PARTITION_SPEC
from pyiceberg.schema import Schema
from pyiceberg.table.metadata import TableMetadataV2
from pyiceberg.table.snapshots import Operation, Snapshot, Summary
from pyiceberg.table.sorting import UNSORTED_SORT_ORDER
from pyiceberg.typedef import Record
from pyiceberg.types import IcebergType, ListType, MapType, NestedField, StructType

from onetruth.engines.duckdb.types import Field, fields_of
from onetruth.lake.files import flush, replacing
from onetruth.lake.layout import manifest_file, manifest_list_file, table_folder
from onetruth.state.records import Table

_IO = PyArrowFileIO()

# It warns of each column without statistics, which is no fault.
logging.getLogger("pyiceberg.io.pyarrow").setLevel(logging.ERROR)


def write_metadata(root: Path, name: str, table: Table, previous: Table | None = None) -> None:
    """Writes the files that `table.metadata` names. `previous` saves reading the footers of the files they share."""
    schema = Schema(*map(_nested_field, fields_of(table.columns)), schema_id=table.sequence)
    snapshot_id = int.from_bytes(hashlib.sha256(table.metadata.encode()).digest()[:8]) >> 1
    known = _data_files(root, previous) if previous and previous.columns == table.columns else {}
    files = [known.get(str(root / file)) or _describe(root / file, schema) for file in table.files]

    (root / table.metadata).parent.mkdir(parents=True, exist_ok=True)
    manifests = [_write_manifest(root / manifest_file(table), schema, snapshot_id, files)] if files else []
    with replacing(root / manifest_list_file(table)) as draft:
        output = _IO.new_output(str(draft))
        with write_manifest_list(2, output, snapshot_id, None, table.sequence, "deflate") as writer:
            writer.add_manifests(manifests)

    totals = {"total-records": str(table.rows), "total-data-files": str(len(files))}
    snapshot = Snapshot.model_validate(
        {
            "snapshot-id": snapshot_id,
            "sequence-number": table.sequence,
            "manifest-list": str(root / manifest_list_file(table)),
            "summary": Summary(Operation.OVERWRITE, **totals),
            "schema-id": schema.schema_id,
        }
    )
    location = root / table_folder(name)
    metadata = TableMetadataV2.model_validate(
        {
            "location": str(location),
            "table-uuid": uuid.uuid5(uuid.NAMESPACE_URL, f"{root.as_uri()}#{name}"),
            "last-column-id": schema.highest_field_id,
            "schemas": [schema],
            "current-schema-id": schema.schema_id,
            "partition-specs": [UNPARTITIONED_PARTITION_SPEC],
            "last-partition-id": 999,
            "sort-orders": [UNSORTED_SORT_ORDER],
            "last-sequence-number": table.sequence,
            "current-snapshot-id": snapshot_id,
            "snapshots": [snapshot],
            "snapshot-log": [{"snapshot-id": snapshot_id, "timestamp-ms": snapshot.timestamp_ms}],
            # Releases share data files, so an outside engine must not delete any.
            "properties": {**table.properties, "gc.enabled": "false"},
        }
    )
    with replacing(root / table.metadata) as draft:
        draft.write_text(metadata.model_dump_json(), encoding="utf-8")


def _write_manifest(path: Path, schema: Schema, snapshot_id: int, files: list[DataFile]) -> ManifestFile:
    path.unlink(missing_ok=True)
    output = _IO.new_output(str(path))
    with write_manifest(2, UNPARTITIONED_PARTITION_SPEC, schema, output, snapshot_id, "deflate") as writer:
        for file in files:
            writer.add(ManifestEntry.from_args(status=ManifestEntryStatus.ADDED, data_file=file))
    flush(path)
    return writer.to_manifest_file()


def _data_files(root: Path, table: Table) -> dict[str, DataFile]:
    try:
        manifests = list(read_manifest_list(_IO.new_input(str(root / manifest_list_file(table)))))
        entries = [entry for manifest in manifests for entry in manifest.fetch_manifest_entry(_IO)]
    except FileNotFoundError:
        return {}
    return {entry.data_file.file_path: entry.data_file for entry in entries}


def _describe(path: Path, schema: Schema) -> DataFile:
    footer = pyarrow.parquet.read_metadata(path)
    try:
        plan, ids = compute_statistics_plan(schema, {}), parquet_path_to_id_mapping(schema)
        # A dot in a column's name can make two columns share a path, and so each other's bounds.
        statistics = data_file_statistics_from_parquet_metadata(footer, plan, ids).to_serialized_dict()
        statistics = statistics if len(ids) == len(plan) else {"record_count": footer.num_rows}
    except (ArithmeticError, KeyError, ValueError):
        # Bounds only let a reader skip files. Python cannot hold some, such as an infinite date.
        statistics = {"record_count": footer.num_rows}
    return DataFile.from_args(
        content=DataFileContent.DATA,
        file_path=str(path),
        file_format=FileFormat.PARQUET,
        partition=Record(),
        file_size_in_bytes=path.stat().st_size,
        **statistics,
    )


def _nested_field(field: Field) -> NestedField:
    return NestedField(field.id, field.name, _type(field), required=False)


def _type(field: Field) -> IcebergType:
    if field.kind == "struct":
        return StructType(*map(_nested_field, field.parts))
    if field.kind == "list":
        return ListType(field.parts[0].id, _type(field.parts[0]), element_required=False)
    if field.kind == "map":
        key, value = field.parts
        return MapType(key.id, _type(key), value.id, _type(value), value_required=False)
    return IcebergType.model_validate(field.kind)
