"""Messages into records, with no broker."""

import json
from base64 import b64encode
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mock_kafka import avro

from onetruth.config.streams import Topic
from onetruth.ingest.formats.exact_json import dump, parse
from onetruth.ingest.kafka.avro import AvroReader
from onetruth.ingest.kafka.debezium import UNAVAILABLE
from onetruth.ingest.kafka.decoding import Decoder
from onetruth.ingest.kafka.registry import Registry, RegistryDown
from onetruth.ingest.kafka.rows import _latest_so_far
from onetruth.lake.messages import AvroSchema, carved


def record(name="Row", **fields):
    return {"type": "record", "name": name, "fields": [{"name": key, "type": kind} for key, kind in fields.items()]}


def decoder(schema=None, registry=None, key=("id",), **settings):
    files = {"value": AvroReader(AvroSchema(texts=(json.dumps(schema),)))} if schema else {}
    settings |= {"format": "avro", "registry_env": "REGISTRY_URL"} if schema or registry else {}
    return Decoder(Topic(topic="t", brokers="unused", **settings), key, registry and Registry(registry.url), files)


def logical(kind, name, **more):
    return {"type": kind, "logicalType": name, **more}


def connect(kind, name, **parameters):
    return {"type": kind, "connect.name": name, "connect.parameters": parameters}


@pytest.mark.parametrize(
    ("kind", "value", "expected"),
    [
        (logical("bytes", "decimal", precision=38, scale=2), Decimal("-" + "9" * 36 + ".01"), "-" + "9" * 36 + ".01"),
        (logical("bytes", "decimal", precision=9, scale=8), Decimal("0.00000001"), "0.00000001"),
        (logical("int", "date"), date(1969, 12, 31), "1969-12-31"),
        (logical("long", "timestamp-micros"), datetime(1969, 1, 1, 0, 0, 0, 1, UTC), "1969-01-01T00:00:00.000001Z"),
        (logical("long", "local-timestamp-millis"), 1_767_225_600_100, "2026-01-01T00:00:00.1"),
        (["null", logical("int", "time-millis")], time(23, 59, 1), "23:59:01"),
        (connect("long", "io.debezium.time.MicroTimestamp"), 1_767_225_600_000_001, "2026-01-01T00:00:00.000001"),
        (connect("int", "io.debezium.time.Date"), 20_454, "2026-01-01"),
        (
            record("V", scale="int", value="bytes") | {"connect.name": "io.debezium.data.VariableScaleDecimal"},
            {"scale": 3, "value": b"\x04\xd2"},
            "1.234",
        ),
        ("long", 2**63 - 1, 2**63 - 1),
        ("bytes", b"a\xff", "aÿ"),
        (
            {"type": "map", "values": {"type": "array", "items": logical("int", "date")}},
            {"a": [0]},
            {"a": ["1970-01-01"]},
        ),
    ],
)
def test_avro_values_are_exact(kind, value, expected):
    schema = record(field=kind)
    decoded = decoder(schema).decode(None, avro(schema, {"field": value}))
    assert (decoded.fault, json.loads(decoded.payload)) == (None, {"field": expected})


@given(st.binary(max_size=40), st.none() | st.binary(max_size=10))
def test_any_bytes_give_a_record_or_a_fault(value, key):
    schema = record(id="long", text=["null", "string"], at=logical("long", "timestamp-millis"))
    for each in (decoder(schema), decoder(), decoder(envelope="debezium"), decoder(key_format="integer")):
        for decoded in (each.decode(key, value), each.decode(value, None)):
            assert decoded.payload.encode() is not None and (decoded.fault or "\0" not in decoded.payload)


def test_a_schema_may_refer_to_others_and_keys_may_be_avro(registry):
    address, key = record("Address", city="string"), record("Key", id="long")
    person = record("Person", id="long", home="Address")
    registry.answers["/subjects/a%2Fb/versions/3"] = {"schema": json.dumps(address)}
    registry.register(1, person, references=[{"name": "Address", "subject": "a/b", "version": 3}])
    registry.register(2, key)
    registry.register(3, {}, schemaType="JSON")
    registry.register(4, {}, schemaType="PROTOBUF")
    decode = decoder(registry=registry, key_format="avro").decode
    value = avro(record("Person", id="long", home=address), {"id": 7, "home": {"city": "Oslo"}}, 1)
    assert decode(avro(key, {"id": 7}, 2), value)[:4] == ('{"id":7,"home":{"city":"Oslo"}}', None, None, '{"id":7}')
    assert decode(avro(key, {"id": 7}, 2), None)[:3] == ('{"id":7}', None, "delete")
    assert decode(None, b'\0\0\0\0\x03{"id": 1}')[:2] == ('{"id": 1}', None)
    assert decode(None, b"\0\0\0\0\x04\0\x08\x01").fault == "has the schema ID 4, which is neither Avro nor JSON"


def test_a_wrong_url_or_password_is_no_verdict_on_a_message(registry):
    for url, status in ((f"{registry.url}/wrong", 404), (registry.url.replace("s3cret", "other"), 401)):
        with pytest.raises(RegistryDown, match=f"HTTP {status}$"):
            Registry(url).schema(1)


@pytest.mark.parametrize(
    ("settings", "key", "expected"),
    [
        ({}, b"007", '{"id":"007"}'),
        ({"key": ("a", "b")}, b'{"a": 1, "b": 2}', '{"a":1,"b":2}'),
        ({"key": ("order.id",)}, b"7", '{"order":{"id":"7"}}'),
        ({}, b'{"schema":{"type":"struct","fields":[]},"payload":{"id":1}}', '{"id":1}'),
        ({}, b'{"schema":{"type":"int32"},"payload":1}', '{"id":1}'),
        ({"key_format": "integer"}, (-5).to_bytes(8, signed=True), '{"id":-5}'),
        ({}, b'"a-1"', '{"id":"a-1"}'),
        ({}, (5).to_bytes(8), "is a tombstone whose key is binary, not text"),
        ({"key": ("a", "b")}, b"1", "is a tombstone whose key is one value, and the source's key has several columns"),
        ({}, None, "has neither a key nor a value"),
    ],
)
def test_a_tombstone_stands_for_its_key(settings, key, expected):
    decoded = decoder(**settings).decode(key, None)
    assert (decoded.fault or decoded.payload, decoded.operation) == (expected, None if decoded.fault else "delete")


@pytest.mark.parametrize("spacing", [(",", ":"), (", ", ": ")])
def test_debezium_json_is_read_by_the_schema_that_it_carries(spacing):
    fields = [
        {
            "field": "price",
            "type": "bytes",
            "name": "org.apache.kafka.connect.data.Decimal",
            "parameters": {"scale": "2"},
        },
        {"field": "born", "type": "int32", "name": "io.debezium.time.Date"},
    ]
    schema = {"type": "struct", "fields": [{"field": "after", "type": "struct", "fields": fields}]}
    after = {"price": b64encode((-1999).to_bytes(2, signed=True)).decode(), "born": -1}
    event = {"schema": schema, "payload": {"op": "c", "before": None, "after": after}}
    decoded = decoder(envelope="debezium").decode(None, json.dumps(event, separators=spacing).encode())
    assert decoded[:3] == ('{"price":"-19.99","born":"1969-12-31"}', None, "insert")


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ({"op": "u", "before": {"text": "long"}, "after": {"text": UNAVAILABLE}}, '{"text":"long"}'),
        ({"op": "u", "before": None, "after": {"text": UNAVAILABLE}}, "lacks an unchanged large value"),
        ({"op": "c", "before": None, "after": {"text": UNAVAILABLE}}, "lacks an unchanged large value"),
        ({"op": "u", "after": {"numbers": list(UNAVAILABLE.encode())}}, "lacks an unchanged large value"),
        ({"op": "u", "after": {"uuids": ["b68a35a7-17ad-35b3-af2a-ae46edb4545a"]}}, "lacks an unchanged large value"),
        ({"op": "u", "after": {"pairs": {UNAVAILABLE: UNAVAILABLE}}}, "lacks an unchanged large value"),
        ({"op": "u", "after": {"numbers": [95, 95], "pairs": {}}}, '{"numbers":[95,95],"pairs":{}}'),
        ({"op": "t", "before": None, "after": None}, "is a TRUNCATE"),
        ({"op": "t", "source": {}}, "is a TRUNCATE"),
        ({"op": "d", "before": None, "after": None}, "is a Debezium delete that names no row"),
        ({"id": 1}, "is not a Debezium change event"),
    ],
)
def test_a_debezium_event_gives_its_true_row_or_a_fault(event, expected):
    decoded = decoder(envelope="debezium").decode(None, json.dumps(event).encode())
    assert (decoded.fault or decoded.payload).startswith(expected)


def test_numbers_keep_their_digits():
    text = '{"a":[1234567890123456.78,{"b":1.10}],"c":0.1,"d":123456789012345678901234567890}'
    assert dump(parse(text)) == text


def test_partitions_are_put_together_by_time_and_keep_their_own_order():
    assert _latest_so_far([0, 0, 0, 1, 1], [50, 10, None, 20, 60]) == [50, 50, 50, 20, 60]


@given(st.integers(1, 200), st.integers(), st.integers(0, 2**40))
def test_a_text_is_found_whole_in_avro_that_has_no_schema(length, before, after):
    email, schema = f"{'a' * length}@example.com", record(a="long", email="string", b="long")
    raw = avro(schema, {"a": before % 2**40, "email": email, "b": after}, 9)
    assert email in carved(raw).split("\n")
