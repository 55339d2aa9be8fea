import pyarrow.parquet as pq
import pytest
from ingest.formats.deliveries import OCCASION, STAMP, database, land, source_of

from onetruth.engines.duckdb.loading import writing
from onetruth.errors import StorageError
from onetruth.ingest.bronze import SYSTEM_COLUMNS, write_bronze
from onetruth.ingest.contract import apply_contract

ID = {"id": "bigint"}


def own_names(landed):
    return [column.name for column in landed.made.columns[len(SYSTEM_COLUMNS) :]]


def test_a_row_keeps_its_text_and_where_it_came_from():
    row = land("id,Note\n007, as typed \n", ID).bronze[0]
    assert len(row.pop("_row_hash")) == 32
    assert row == {
        "_source_system": "shop",
        "_batch_id": "7",
        "_loaded_at": "2026-01-02 03:04:05+00",
        "_line": "2",
        "_payload": None,
        "_fault": None,
        "id": "007",
        "note": " as typed ",
    }


def test_every_column_is_kept_under_a_name_of_its_own():
    headers = ["id", "", "Größe (cm)", "x", "X", "x_2", "_line", "2025", "orderID", "Margin %", "名前", "a'; --"]
    landed = land(",".join(headers) + "\n" + ",".join(map(str, range(12))), ID)
    names = "id unnamed_2 grosse_cm x x_3 x_2 line column_2025 order_id margin_pct 名前 a"
    assert own_names(landed) == names.split()
    assert [landed.bronze[0][name] for name in own_names(landed)] == list(map(str, range(12)))
    assert [column.header for column in landed.made.layout.columns] == headers


def test_new_columns_follow_the_known_ones_and_a_respelt_one_is_not_new():
    first = land("id,full_name,city\n1,Ada,Oslo\n", ID)
    second = land("coupon,FULLNAME,id\nx,Lou,2\n", ID, known=first.made.columns)
    assert own_names(second) == ["id", "full_name", "city", "coupon"]
    assert [second.bronze[0][name] for name in own_names(second)] == ["2", "Lou", None, "x"]


def test_the_row_hash_follows_the_values_and_not_the_dialect():
    first = land("id,a,b\n1,x,\n1,,x\n", ID)
    second = land('b;"id";a\n;1;"x"\n', ID, known=first.made.columns)
    assert second.bronze[0]["_row_hash"] == first.bronze[0]["_row_hash"] != first.bronze[1]["_row_hash"]


def test_the_layout_holds_no_value_and_no_file_is_left_behind():
    landed = land("Report for secret\nid,name\n1,secret\n", ID)
    assert "secret" not in landed.made.layout.model_dump_json() + str(landed.made.notes)
    assert list(database().scratch.iterdir()) == []


def test_a_fault_of_the_machine_is_no_refusal(tmp_path):
    (tmp_path / "file").write_text("id\n1\n")
    arguments = ("a.csv", source_of(ID), STAMP, SYSTEM_COLUMNS)
    with pytest.raises(StorageError):
        write_bronze(database(), tmp_path / "file", *arguments, tmp_path / "no folder" / "out")
    with pytest.raises(FileNotFoundError):
        write_bronze(database(), tmp_path / "gone", *arguments, tmp_path / "out")


def test_a_new_empty_column_changes_no_row_hash():
    first = land("id,a\n1,x\n2,\n", ID)
    second = land("id,a,b\n1,x,\n2,,\n", ID, known=first.made.columns)
    assert [row["_row_hash"] for row in second.bronze] == [row["_row_hash"] for row in first.bronze]


@pytest.mark.parametrize("last", ["1", "x"])
def test_long_rows_are_written_in_small_groups_and_in_order(tmp_path, monkeypatch, last):
    monkeypatch.setattr(writing, "GROUP_BYTES", 2**19)
    file, bronze, good, bad = (tmp_path / name for name in ("file", "bronze", "good", "bad"))
    file.write_text("id,note\n" + "".join(f"{n},{'x' * 300}\n" for n in [*range(9000), last]))
    source = source_of(ID | {"note": "varchar"})
    made = write_bronze(database(), file, "a.csv", source, STAMP, SYSTEM_COLUMNS, bronze)
    apply_contract(database(), bronze, made.columns, made.layout, "a.csv", source, OCCASION, good, bad)
    assert min(pq.read_metadata(path).num_row_groups for path in (bronze, good)) >= 3
    assert pq.read_table(good)["id"].to_pylist() == [*range(9000), *[1] * (last == "1")]
    assert {path.name for path in tmp_path.iterdir()} <= {"file", "bronze", "good", "bad"}
