"""Makes a topic's reader and decoder from its settings, the environment and the project's files."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from confluent_kafka import KafkaException

from onetruth.config.streams import Topic
from onetruth.config.units import length_of
from onetruth.ingest.kafka.avro import AvroReader
from onetruth.ingest.kafka.decoding import Decoder
from onetruth.ingest.kafka.reader import TopicReader
from onetruth.ingest.kafka.registry import Registry
from onetruth.ingest.live.reaching import Reach
from onetruth.lake.messages import AvroSchema


def open_reader(topic: Topic, reach: Reach) -> TopicReader:
    settings = {
        **topic.client,
        **{name: reach.secret(variable) for name, variable in topic.client_env.items()},
        "bootstrap.servers": topic.brokers or reach.secret(topic.brokers_env or ""),
        "group.id": topic.group or "onetruth",
    }
    try:
        return TopicReader(topic.topic, settings, length_of(topic.timeout).total_seconds())
    except KafkaException as error:
        raise reach.error(f"has a client setting that is not valid: {error.args[0].str()}") from None


def open_decoder(project: Path, topic: Topic, key: Sequence[str] | None, reach: Reach) -> Decoder:
    named = {"key": topic.key_schema_file, "value": topic.schema_file}
    files = {part: _schema_in(project, file, reach) for part, file in named.items() if file}
    return Decoder(topic, key, _registry(topic.registry_env, reach) if topic.registry_env else None, files)


def _registry(variable: str, reach: Reach) -> Registry:
    url = reach.secret(variable)
    try:
        if (parts := urlsplit(url)).scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return Registry(url)
    except ValueError:
        pass
    raise reach.error(f"needs a URL in {variable}, such as https://USER:PASSWORD@HOST, with signs percent-encoded.")


def _schema_in(project: Path, file: str, reach: Reach) -> AvroReader:
    try:
        return AvroReader(AvroSchema(texts=((project / file).read_text(encoding="utf-8-sig"),)))
    except OSError as error:
        raise reach.error(f"cannot read its schema {file}: {error.strerror}.") from None
    except ValueError as error:
        raise reach.error(f"has a schema, {file}, that is not valid Avro: {error}") from None
