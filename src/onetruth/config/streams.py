"""A Kafka topic, and a collector."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from onetruth.config.live import Variable
from onetruth.config.units import Duration, Size
from onetruth.values import Value

Encoding = Literal["json", "avro"]
Version = Annotated[
    str, BeforeValidator(lambda given: str(given) if type(given) is int else given), Field(min_length=1, max_length=50)
]

FIXED_CLIENT_SETTINGS: Mapping[str, object] = {
    "auto.offset.reset": "error",
    "enable.auto.commit": False,
    "enable.auto.offset.store": False,
    "enable.partition.eof": True,
    "allow.auto.create.topics": False,
    "enable.metrics.push": False,
}
_SET_ELSEWHERE = ("bootstrap.servers", "metadata.broker.list", "group.id")
_SECRET = re.compile(r"password|passphrase|secret|key\.pem|oauthbearer\.config|jaas")


class Topic(Value):
    topic: str = Field(pattern=r"^[A-Za-z0-9._-]{1,249}$")
    brokers: str | None = None
    brokers_env: Variable | None = None
    format: Encoding = "json"
    schema_file: str | None = None
    registry_env: Variable | None = None
    key_format: Literal["text", "json", "integer", "avro"] = "text"
    key_schema_file: str | None = None
    envelope: Literal["debezium"] | None = None
    start: Literal["earliest", "latest"] = "earliest"
    generation: int = Field(default=1, ge=1)
    """Raised to forget the offsets, as after the topic was made anew."""
    group: str | None = None
    """A consumer group to which landed offsets are committed, so that Kafka's tools show the lag."""
    timeout: Duration = "10s"
    client: Mapping[str, str | int | bool] = {}
    """librdkafka's settings."""
    client_env: Mapping[str, Variable] = {}

    @model_validator(mode="after")
    def _settings_fit(self) -> Self:
        if bool(self.brokers) == bool(self.brokers_env):
            raise ValueError("a topic needs either brokers, such as kafka-1:9092,kafka-2:9092, or brokers_env.")
        for setting, file in (("format", "schema_file"), ("key_format", "key_schema_file")):
            is_avro = getattr(self, setting) == "avro"
            if is_avro and not (getattr(self, file) or self.registry_env):
                raise ValueError(f"{setting} is avro, which needs {file} or registry_env.")
            if not is_avro and getattr(self, file):
                raise ValueError(f"{file} applies only where {setting} is avro.")
        for name in (*self.client, *self.client_env):
            if name in FIXED_CLIENT_SETTINGS or name in _SET_ELSEWHERE:
                raise ValueError(f'onetruth sets "{name}" itself. See brokers, group and start.')
            if name in self.client and _SECRET.search(name):
                raise ValueError(f'"{name}" is a secret. Put the name of its environment variable under client_env.')
        return self


class Collector(Value):
    pattern: str = Field(default="api", min_length=1, max_length=200)
    """How it collects, in your own word: api, scraper, feed."""
    schema_version: Version = "1"
    max_size: Size = "1GB"
    """Of one run that comes over HTTP."""
