"""librdkafka's mock cluster, which serves real sockets on 127.0.0.1, and a stand-in for a schema registry."""

import json
import threading
import uuid
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import fastavro
from confluent_kafka import Producer

PARTITIONS = 4
"""Of every topic: the mock makes one when it is first written to. It keeps about 5 MB of each."""


class Cluster:
    def __init__(self, **settings):
        own = {"test.mock.num.brokers": 1, "log_level": 0, "enable.metrics.push": False, "linger.ms": 5}
        self.producer = Producer(own | settings)
        (broker,) = self.producer.list_topics(timeout=30).brokers.values()
        assert broker.host == "127.0.0.1"
        self.brokers = f"{broker.host}:{broker.port}"

    def topic(self):
        name = f"topic-{uuid.uuid4().hex[:8]}"
        assert len(self.producer.list_topics(name, timeout=30).topics[name].partitions) == PARTITIONS
        return name

    def send(self, topic, *values, key=None, partition=0, **options):
        for value in values:
            self.producer.produce(topic, _encoded(value), _encoded(key), partition, **options)
        assert self.producer.flush(60) == 0

    def close(self):
        self.producer.close()


def _encoded(value):
    return json.dumps(value).encode() if isinstance(value, dict | list) else value


def avro(schema, record, number=None, named=None):
    """With `number`, as Confluent's serializers frame it."""
    stream = BytesIO()
    fastavro.schemaless_writer(stream, fastavro.parse_schema(schema, dict(named or {})), record)
    return (b"" if number is None else b"\0" + number.to_bytes(4)) + stream.getvalue()


class Registry(ThreadingHTTPServer):
    """Answers the two requests of Confluent's REST API that a reader makes."""

    PASSWORD = "s3cret/pass"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers, self.asked, self.is_down = {}, [], False
        self.url = f"http://reader:s3cret%2Fpass@127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def register(self, number, schema, **more):
        self.answers[f"/schemas/ids/{number}"] = {"schema": json.dumps(schema), **more}

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        registry, path = self.server, self.path.partition("?")[0]
        registry.asked.append(path)
        if self.headers["Authorization"] != f"Basic {b64encode(f'reader:{registry.PASSWORD}'.encode()).decode()}":
            status, answer = 401, {"error_code": 401}
        elif registry.is_down:
            status, answer = 503, {"error_code": 50003}
        elif path in registry.answers:
            status, answer = 200, registry.answers[path]
        else:
            status, answer = 404, {"error_code": 40403 if path.startswith("/schemas/ids/") else 404}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *arguments):
        pass
