import numpy
import pyarrow
import pytest

from onetruth.vectors import store
from onetruth.vectors.store import Allowed, ChunkStore, write_chunks

COUNT = 3000


@pytest.fixture(scope="module")
def chunks(tmp_path_factory):
    """Large enough, under a lowered limit, to have an approximate index. Row 1 has no vector."""
    vectors = numpy.random.default_rng(1).normal(size=(COUNT, 16)).astype("float32")
    vectors /= numpy.linalg.norm(vectors, axis=1, keepdims=True)
    column = pyarrow.array(
        [None if n == 1 else list(v) for n, v in enumerate(vectors)], pyarrow.list_(pyarrow.float32(), 16)
    )
    texts = [f"valves QX-{n} and/or 銅鉱山の生産" if n == 7 else f"common words of chunk{n}" for n in range(COUNT)]
    folder = tmp_path_factory.mktemp("index")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(store, "EXACT_UP_TO", 1000)
        write_chunks(folder, pyarrow.table({"id": range(COUNT), "passage": texts, "vector": column}), "english")
        yield ChunkStore(folder), vectors


def ids(table, found):
    return [row["id"] for row in table.rows([handle for handle, _ in found], ["id"])]


@pytest.mark.parametrize("shown", [range(2990, 2995), range(0, COUNT, 2), range(3, COUNT, 50), range(0)])
def test_both_searches_fill_their_places_from_the_allowed_rows_alone(chunks, shown):
    table, vectors = chunks
    allowed = Allowed((range(n, n + 1) for n in shown), COUNT)
    for found in (table.by_words("common", allowed, 20), table.by_meaning(vectors[11], allowed, 20)):
        assert len(found) == min(20, len(shown))
        assert set(ids(table, found)) <= set(shown)


def test_a_few_rows_may_lack_a_vector(tmp_path):
    vectors = pyarrow.array([[1, 0], None, [0, 1]], pyarrow.list_(pyarrow.float32(), 2))
    write_chunks(tmp_path, pyarrow.table({"id": range(3), "passage": ["one", "two", "x"], "vector": vectors}), "none")
    table, allowed = ChunkStore(tmp_path), Allowed([range(3)], 3)
    assert ids(table, table.by_meaning(numpy.array([0, 1], "float32"), allowed, 3)) == [2, 0]
    assert ids(table, table.by_words("two", allowed, 3)) == [1]


def test_the_nearest_vector_comes_first_with_its_cosine(chunks):
    table, vectors = chunks
    found = table.by_meaning(vectors[11], Allowed([range(COUNT)], COUNT), 3)
    assert (ids(table, found)[0], found[0][1]) == (11, pytest.approx(1, abs=0.02))


@pytest.mark.parametrize("text", ["valve", "qx-7", '"valve', "valve AND NOT (qx:*", "valve' OR 1=1 --", "生産"])
def test_a_question_is_only_words(chunks, text):
    table, _ = chunks
    assert ids(table, table.by_words(text, Allowed([range(COUNT)], COUNT), 5)) == [7]


@pytest.mark.parametrize("text", ["the of", "?!", "\U0001f600"])
def test_a_question_with_no_word_to_seek_finds_nothing(chunks, text):
    assert chunks[0].by_words(text, Allowed([range(COUNT)], COUNT), 5) == []
