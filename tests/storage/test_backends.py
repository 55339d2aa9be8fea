"""One behaviour for both kinds of store, and both kinds of state."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from onetruth import StorageError
from onetruth.engines.duckdb.database import Database, QueryError
from onetruth.engines.duckdb.quoting import file_list, literal
from onetruth.engines.duckdb.relations import confine
from onetruth.lake.store import Lake
from onetruth.state import batches, pointers, schema
from onetruth.state.checkpoints import Checkpoint, checkpoints
from onetruth.state.database import Busy, give_way
from onetruth.state.mastering import allocate
from onetruth.state.spend import add_seconds, seconds_spent, start_total
from onetruth.stores import bucket


@pytest.fixture(params=["local", "shared"])
def lake(request, project):
    if request.param == "shared":
        request.getfixturevalue("place").give_to(project)
    Lake(project.root).ensure_state()
    return Lake(project.root)


def test_a_store_keeps_lists_and_deletes(lake):
    store, content = lake.store, os.urandom(2 * bucket.PART + 3)
    with store.writing("lake/a/large") as draft:
        draft.write_bytes(content)
    store.write("lake/a/empty", b"")
    store.write("lake/ab", b"beside")
    with pytest.raises(ZeroDivisionError), store.writing("lake/a/half") as draft:
        draft.write_bytes(b"half")
        raise ZeroDivisionError
    assert store.listing("lake/a") == {"lake/a/large": len(content), "lake/a/empty": 0}
    for name, whole in (("lake/a/large", content), ("lake/a/empty", b"")):
        with store.fetched(name) as file:
            assert file.read_bytes() == whole
    with store.open("lake/a/large") as file:
        for start, size in ((5, 10), (len(content) - 300_000, 100_000), (len(content) - 2, 10), (len(content) + 1, 1)):
            file.seek(start)
            assert file.read(size) == content[start : start + size]
    store.delete_folder("lake/a")
    store.delete(["lake/never"])
    assert store.listing("lake") == {"lake/ab": 6}
    for read in (store.read, store.size, store.open):
        with pytest.raises(FileNotFoundError):
            read("lake/a/large")
    assert lake.stored(lake.uri("lake/ab")) == "lake/ab"
    for outside in (f"{store.root}2/lake/ab", lake.uri("../other/lake/ab")):
        with pytest.raises(StorageError, match="is not in the lake"):
            lake.stored(outside)


def test_threads_can_take_turns_with_an_open_file(lake):
    """As a server's do with a download, and pyarrow's with a Parquet file."""
    lake.store.write("lake/large", content := os.urandom(5 << 20))
    with lake.store.open("lake/large") as file, ThreadPoolExecutor(1) as other:
        blocks = [file.read(2 << 20), other.submit(file.read, 2 << 20).result(), file.read()]
    assert [hash(block) for block in blocks] == [hash(content[n << 20 : (n + 2) << 20]) for n in (0, 2, 4)]


def test_the_sizes_of_many_files_are_their_own(lake):
    sizes = {f"lake/many/{size}": size for size in range(40)} | {"lake/few/one": 1}
    for name, size in (sizes | {"lake/many/unasked": 5}).items():
        lake.store.write(name, b"x" * size)
    assert lake.store.sizes(sizes) == sizes
    with pytest.raises(FileNotFoundError):
        lake.store.sizes([*sizes, "lake/many/absent"])


def test_a_confined_database_reads_its_own_files_with_many_threads_and_no_others(lake):
    with Database(lake.work) as database:
        for name in ("lake/shown.parquet", "lake/hidden.parquet"):
            with lake.store.writing(name) as draft:
                rows = "select range as n, hash(range) as h from range(300000)"
                database.run(f"copy ({rows}) to {literal(draft)} (format parquet, row_group_size 10000)")
        shown, hidden = lake.path("lake/shown.parquet"), lake.path("lake/hidden.parquet")
        database.run("set threads = 8")
        confine(database, [shown])
        assert database.value(f"select count(*) from read_parquet({file_list([shown])}) where hash(n) = h") == 300_000
        for path in (hidden, f"{shown}/../hidden.parquet", str(hidden).replace("hidden", "*")):
            with pytest.raises(QueryError, match="Permission Error"):
                database.run(f"from read_parquet({literal(path)})")


def test_a_file_that_the_bucket_lost_is_a_fault_of_storage(one, place):
    (file,) = place.objects("lake/gold/sales/data")
    place.s3.delete_object(Bucket=place.bucket, Key=f"{place.prefix}/{file}")
    with pytest.raises(StorageError, match="is missing"):
        one.sql("from gold.sales")


def test_keys_are_any_text_and_sort_by_code_point(lake):
    keys = ["a", "B", "_", "é", "a\0", "a\1", "a\1\1", "a\2", "x" * 1000, "%", "😀"]
    records = {key: Checkpoint(kind=key, position={}) for key in keys}
    checkpoints(lake.state).save(records)
    assert list(checkpoints(lake.state).all().items()) == sorted(records.items())
    assert checkpoints(lake.state).get("a\0").kind == "a\0"


def test_numbers_have_64_bits(lake):
    with lake.state.writing() as connection:
        connection.insert("batches", {"id": 2**40, "source": "s", "body": "{}"})
    assert batches.next_batch_id(lake.state) == 2**40 + 1


def test_a_list_may_be_empty_and_a_value_is_never_read_as_sql(lake):
    names = ["?", "%s", "in ?", "'", "a\0b", "100%"]
    with lake.state.writing() as connection:
        connection.insert("documents", *({"kind": "k", "key": name, "body": name} for name in names))
        query = "select body from documents where kind = 'k' and key {} ? and body like '%' order by key"
        for some in ([], names[:1], names[2:]):
            assert connection.column(query.format("in"), some) == sorted(some)
            assert connection.column(query.format("not in"), some) == sorted(set(names) - set(some))
        assert connection.column("select id from releases where id not in ?", []) == []


def test_a_transaction_that_fails_leaves_nothing(lake):
    with pytest.raises(StorageError, match="cannot be used"), lake.state.writing() as connection:
        for _ in range(2):
            connection.insert("documents", {"kind": "checkpoint", "key": "twice", "body": "{}"})
    with pytest.raises(KeyboardInterrupt), lake.state.all_or_nothing():
        checkpoints(lake.state).save({"half": Checkpoint(kind="k", position={})})
        raise KeyboardInterrupt
    assert checkpoints(lake.state).all() == {}


def test_writers_take_turns(lake):
    start_total(lake.state, "w", "2026-01", 0)

    def write(_):
        state = Lake(lake.project).state
        add_seconds(state, "w", "2026-01", 0.25)
        pointers.spool(state, "log", "[]")
        return list(allocate(state, "G", 2))

    with ThreadPoolExecutor(8) as pool:
        given = sorted(number for some in pool.map(write, range(40)) for number in some)
    assert given == list(range(1, 81))
    assert seconds_spent(lake.state, "w", "2026-01") == 10
    assert list(pointers.observed(lake.state, "log")[1]) == list(range(1, 41))


def test_a_lock_keeps_out_only_its_own_name(lake):
    other = Lake(lake.project).state
    with lake.state.locked("one"), other.locked("two", give_way), pytest.raises(Busy), other.locked("one", give_way):
        pass
    with other.locked("one", give_way):
        pass


def test_the_migrations_give_postgresql_the_schema_that_a_new_database_has(services, project):
    columns = """select table_name, column_name, data_type, is_nullable, collation_name, column_default
        from information_schema.columns where table_schema = 'public' order by 1, 2"""
    created, migrated = services.place(), services.place()
    Lake(created.give_to(project).root).ensure_state()
    state = Lake(migrated.give_to(project).root).database
    state.migrate()
    with state.altering() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
    assert created.query(columns) == migrated.query(columns)
    assert ("documents", "key", "character varying", "NO", "C", None) in created.query(columns)
