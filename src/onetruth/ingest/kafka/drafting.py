"""Drafts a topic's source from its newest messages, and from their Avro schema if they have one."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from onetruth.config.sources import ContractColumn, Mode, ReadOptions, Source
from onetruth.config.streams import Topic
from onetruth.config.yaml_files import parse_options
from onetruth.engines.duckdb.database import Database
from onetruth.errors import UsageError, suggest
from onetruth.ingest.draft import Draft, as_yaml, draft_source
from onetruth.ingest.formats.exact_json import dump, parse
from onetruth.ingest.formats.names import Headers, bronze_names
from onetruth.ingest.kafka.avro_columns import field_types
from onetruth.ingest.kafka.connecting import open_decoder, open_reader
from onetruth.ingest.kafka.debezium import is_event
from onetruth.ingest.kafka.decoding import FRAME, Decoded
from onetruth.ingest.kafka.reader import TopicDown
from onetruth.ingest.kafka.registry import RegistryDown
from onetruth.ingest.live.reaching import Reach
from onetruth.ingest.proposals import Proposal
from onetruth.ingest.scratch import scratch_folder

_SAMPLE, _SAMPLE_BYTES = 2000, 2**25

Raw = tuple[bytes | None, bytes | None]


def draft_topic(
    database: Database, project: Path, name: str, given: Mapping[str, object], mode: Mode, key: Sequence[str]
) -> Draft:
    reach, settings = Reach(name), _nested(given)
    settings = {f"{part}format": "avro" for part in ("", "key_") if f"{part}schema_file" in settings} | settings
    sample = _newest(parse_options(settings, Topic), reach)
    topic = parse_options(_formats(sample, "registry_env" in settings) | settings, Topic)
    decoder = open_decoder(project, topic, (), reach)
    decoded = reach.retrying(lambda: [decoder.decode(*raw) for raw in sample], RegistryDown)
    records = [record for each in decoded if not each.operation and (record := _object(each.payload, each))]
    if not topic.envelope and records and all(map(is_event, records)):
        topic = topic.model_copy(update={"envelope": "debezium"})
        decoder = open_decoder(project, topic, (), reach)
        decoded = reach.retrying(lambda: [decoder.decode(*raw) for raw in sample], RegistryDown)
    records = [record for each in decoded if each.operation != "delete" and (record := _object(each.payload, each))]
    faults = [each.fault for each in decoded if each.fault]
    notes = [f"{len(faults):,} of {len(decoded):,} messages cannot be decoded; the first {f}" for f in faults[:1]]

    used = [decoder.schemas[each.value_schema] for each in decoded if each.value_schema]
    types: dict[str, str] = {}
    for schema in dict.fromkeys([*used, *(reader.schema for part, reader in decoder.files.items() if part == "value")]):
        types |= field_types(schema, bool(topic.envelope))
    if not types and not records:
        cause = notes[0] if notes else "it holds no record"
        raise UsageError(
            f"No contract can be drafted from {topic.topic}: {cause}. For Avro, set schema_file or registry_env."
        )
    columns = _declared(types) if types else _inferred(database, name, records, notes)

    if topic.envelope or any(each.operation == "delete" for each in decoded):
        mode, key = "merge", key or next(filter(None, (list(_object(each.key)) for each in decoded)), ())
        if not key:
            raise UsageError(f"{topic.topic} has deletes. Name the field that its messages are keyed by with --key.")
    keys = [_column_for(field, columns, topic) for field in key]
    whole = {"name": name, "kind": "kafka", "kafka": topic, "mode": mode, "key": keys}
    source = parse_options(whole | {"columns": columns}, Source)
    return Draft(source=source, yaml=as_yaml(source, list(map(Proposal, columns))), notes=tuple(notes))


def _column_for(field: str, columns: Sequence[ContractColumn], topic: Topic) -> str:
    names = [column.name for column in columns]
    found = Headers(column.header or column.name for column in columns).find(field, exact_first=True)
    if field not in names and len(found) != 1:
        raise UsageError(f'{topic.topic} has no field "{field}" to be the key.{suggest(field, names)}')
    return field if field in names else names[found[0]]


def _nested(given: Mapping[str, object]) -> dict[str, Any]:
    """client.security.protocol is the key security.protocol under client."""
    settings: dict[str, Any] = {}
    for name, value in given.items():
        outer, _, inner = name.partition(".")
        settings[outer] = {**settings.get(outer, {}), inner: value} if inner else value
    return settings


def _newest(topic: Topic, reach: Reach) -> list[Raw]:
    def sample() -> list[Raw]:
        with closing(open_reader(topic, reach)) as reader:
            reader.go_to_last(_SAMPLE)
            reader.look("earliest")
            return [(each.key(), each.value()) for each in reader.read(_SAMPLE, _SAMPLE_BYTES).messages]

    return reach.retrying(sample, TopicDown)


def _formats(sample: Sequence[Raw], has_registry: bool) -> dict[str, str]:
    def are_framed(raws: Sequence[bytes]) -> bool:
        framed = [raw[:1] == b"\0" and len(raw) > FRAME and any(raw[1:FRAME]) for raw in raws]
        return has_registry and sum(framed) * 2 > len(framed)

    keys, values = ([raw[part] or b"" for raw in sample if raw[part]] for part in (0, 1))
    found = {"format": "avro"} if are_framed(values) else {}
    if are_framed(keys):
        return found | {"key_format": "avro"}
    are_integers = {len(key) for key in keys} in ({4}, {8}) and any(b"\0" in key for key in keys)
    return found | {"key_format": "integer"} if are_integers else found


def _object(text: str | None, decoded: Decoded | None = None) -> dict[str, Any]:
    try:
        found = None if text is None or (decoded and decoded.fault) else parse(text)
    except (ValueError, RecursionError):
        return {}
    found = found.get("payload") if isinstance(found, dict) and found.keys() == {"schema", "payload"} else found
    return found if isinstance(found, dict) else {}


def _declared(types: Mapping[str, str]) -> list[ContractColumn]:
    headers, columns = Headers(types), []
    for position, (name, (header, kind)) in enumerate(zip(bronze_names(list(types)), types.items(), strict=True)):
        column = ContractColumn(name=name, type=kind)
        columns.append(
            column if headers.matching(column) == [position] else column.model_copy(update={"header": header})
        )
    return columns


def _inferred(database: Database, name: str, records: Sequence[object], notes: list[str]) -> list[ContractColumn]:
    with scratch_folder(database) as folder:
        file = folder / "sample.jsonl"
        file.write_text("".join(f"{dump(record)}\n" for record in records), encoding="utf-8", errors="replace")
        draft = draft_source(database, file, "the sample", name, "sample", "append", (), ReadOptions(format="jsonl"))
    notes += [note.replace("this file", "the sample") for note in draft.notes]
    notes.append(f"the types fit the newest {len(records):,} messages; widen any that a later one could exceed")
    return list(draft.source.columns)
