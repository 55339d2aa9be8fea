"""An erasure reaches into the bytes that are kept of messages, and its proof decodes them."""

import json

import pyarrow as pa
import pyarrow.parquet
from mock_kafka import avro

from onetruth.ingest.keeping_out.mentions import Mentions
from onetruth.lake.decoding import texts_in

# Its length is written as the letter H, and the age after it as another, so no search for a word finds it in Avro.
ADA, AGE = "ada.quill.of.the.north@example.co.uk", 40
PERSON = {
    "type": "record",
    "name": "Person",
    "fields": [
        {"name": name, "type": kind}
        for name, kind in {"id": "long", "email": "string", "age": "int", "note": "string"}.items()
    ],
}
COLUMNS = {"id": "bigint", "email": {"type": "varchar", "attribute": "person.email"}, "note": "varchar"}
ENTITIES = {"entities": [{"name": "person", "attributes": [{"name": "email", "sensitivity": ["pii_direct"]}]}]}


def person(number, email, note="", schema=1):
    return avro(PERSON, {"id": number, "email": email, "age": AGE, "note": note}, schema)


def holders(project):
    """By plain search of each file's bytes, and of each Parquet file's cells."""
    files = [file for file in (project.root / ".onetruth").rglob("*") if file.is_file()]
    read = {
        f: str(pyarrow.parquet.read_table(f).to_pylist()).encode() if f.suffix == ".parquet" else f.read_bytes()
        for f in files
    }
    return [file for file, content in read.items() if ADA.encode() in content]


def test_a_person_leaves_kept_avro_and_stays_out(stream, registry):
    assert not Mentions([ADA], str).are_in(person(1, ADA).decode())
    registry.register(1, PERSON)
    stream.write(
        "governance/entities.yml",
        ENTITIES | {"roles": [{"name": "all", "read": ["bronze.*"]}], "users": [{"name": "ana", "roles": ["all"]}]},
    )
    stream.declare(COLUMNS, {"format": "avro", "registry_env": "REGISTRY_URL"}, mode="merge", key=["id"])

    def send(first):
        stream.send(person(1, ADA), person(first, "bo@example.com", f"a friend of {ADA}"), person(9, ADA, schema=404))
        stream.send(person(first + 1, "cy@example.com"), key=ADA.encode())
        stream.send(person(first + 2, f"x{ADA[:-3]}.org"), headers=[("by", ADA.encode())])
        stream.send(person(first + 3, "di@example.com"), key=avro("string", ADA, 7))

    send(2)
    stream.publish()
    shown = stream.rows("select _raw_value, _raw_key, _key, _headers, _offset from bronze.shop__orders", "ana")
    assert "ada.quill" not in json.dumps(shown) and [row[-1] for row in shown] == list(range(6))
    done = stream.erase("person", f"email={ADA}", yes=True)
    assert done.verified and holders(stream) == []
    assert [each.name for each in done.out_of_reach if "keeps its messages" in each.advice] == ["shop.orders"]
    left = "select _offset, _raw_value is not null from bronze.shop__orders order by 1"
    assert stream.rows(left) == [[1, False], [3, False], [4, True], [5, False]]

    send(12)
    stream.publish()
    assert holders(stream) == []
    assert stream.silver("id") == [[number] for number in (2, 3, 4, 5, 12, 13, 14, 15)]
    assert (stream.value("select note from silver.shop__orders where id = 12"), stream.letters()) == (None, {})

    # The proof does not take the decoded columns on trust.
    kept = stream.root / ".onetruth/lake/bronze/shop__orders/data"
    rows = pyarrow.parquet.read_table(next(kept.glob("*.parquet")))
    raws = pa.array([person(8, ADA)] * rows.num_rows)
    forged = rows.set_column(rows.schema.get_field_index("_raw_value"), "_raw_value", raws)
    pyarrow.parquet.write_table(forged, stream.root / ".onetruth/stray.parquet")
    assert not any(map(Mentions([ADA], str).are_in, texts_in(stream.root / ".onetruth/stray.parquet", stream.root)))
    again = stream.erase("person", f"email={ADA}", yes=True)
    assert not again.verified and again.unproven == (".onetruth/stray.parquet still holds them",)


def test_a_person_leaves_what_an_envelope_held_before(stream):
    stream.write("governance/entities.yml", ENTITIES)
    stream.declare(COLUMNS, {"envelope": "debezium"}, mode="merge", key=["id"])
    bo = {"id": 2, "email": "bo@example.com", "note": "none"}
    stream.send({"op": "c", "after": {"id": 1, "email": ADA}}, {"op": "u", "before": bo | {"note": ADA}, "after": bo})
    stream.send({"op": "d", "before": {"id": 1}})
    stream.send(None, key={"id": 1})
    stream.publish()
    assert stream.erase("person", f"email={ADA}", yes=True).verified
    assert holders(stream) == []
    assert stream.silver("id, email, note") == [[2, "bo@example.com", "none"]]
