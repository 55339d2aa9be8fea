import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy
import pytest

from onetruth.config.search import Embedding, SearchSettings
from onetruth.vectors import endpoint
from onetruth.vectors.hub import NoModel, model_folder
from onetruth.vectors.models import Embedder, Reranker

TEXTS = ["Lunch is served at noon.", "Valves are replaced every spring. " * 40, "[SEP] 銅"]


@pytest.fixture(scope="module")
def embedder(tmp_path_factory):
    return Embedder(Embedding(), tmp_path_factory.getbasetemp())


def test_a_text_has_one_vector_whatever_it_is_batched_with(embedder):
    together = embedder.passages(TEXTS)
    assert numpy.allclose(together, [embedder.passages([text])[0] for text in TEXTS], atol=1e-4)
    assert numpy.argmax(together @ embedder.question("when can I eat")) == 0
    assert (os.environ["ORT_DISABLE_TELEMETRY"], os.environ["HF_HUB_DISABLE_TELEMETRY"]) == ("1", "1")


def test_words_beyond_the_tokenizers_own_limit_count(embedder):
    start = "and so on, " * 50
    one, other = embedder.passages([start + "copper mines " * 20, start + "lunch hours " * 20])
    assert one @ other < 0.95


def test_our_graph_of_safetensors_gives_what_the_published_onnx_file_does(embedder, tmp_path):
    from huggingface_hub import hf_hub_download

    (tmp_path / "own").mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        shutil.copy(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", name), tmp_path / "own" / name)
    converted = Embedder(Embedding(model="own"), tmp_path)
    assert numpy.allclose(converted.passages(TEXTS), embedder.passages(TEXTS), atol=1e-4)
    assert converted.made(embedder.probe)


def test_the_cross_encoder_gives_its_published_scores(tmp_path):
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = Reranker(SearchSettings().reranker, tmp_path).scores("How many people live in Berlin?", passages)
    assert scores == pytest.approx([8.607, -4.320], abs=0.01)


def test_a_model_of_the_wrong_kind_or_a_bare_folder_is_named(tmp_path):
    with pytest.raises(NoModel, match="is no cross-encoder"):
        Reranker(Embedding().model, tmp_path)
    with pytest.raises(NoModel, match="Is it an embedding model"):
        Embedder(Embedding(model=SearchSettings().reranker), tmp_path)
    with pytest.raises(NoModel, match=r"needs tokenizer\.json"):
        model_folder("./nothing", tmp_path)


@pytest.fixture
def api(monkeypatch):
    """Answers with each of `statuses`, and from then on with vectors, last text first."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.seen.append((self.path, self.headers["Authorization"], asked))
            data = [{"index": place, "embedding": [len(text), 4]} for place, text in enumerate(asked["input"])]
            self.send_response(server.statuses.pop(0) if server.statuses else 200)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps({"data": data[::-1][server.dropped :]}).encode())

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("EMBEDDING_KEY", "k1")
    monkeypatch.setattr(endpoint, "PAUSES", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.statuses, server.dropped = [], [], 0
        url = f"http://127.0.0.1:{server.server_port}/v1/"
        server.settings = Embedding(model="m", url=url, api_key_env="EMBEDDING_KEY", passage_prefix="p:")
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield server
        server.shutdown()


def test_an_endpoint_is_retried_and_its_answers_are_put_in_order(api, tmp_path):
    api.statuses += [429, 503]
    vectors = Embedder(api.settings, tmp_path).passages(["a", *["longer text"] * 99])
    assert vectors.shape == (100, 2)
    assert vectors[0] == pytest.approx([0.6, 0.8])
    path, key, asked = api.seen[-2]
    assert (path, key, asked["model"], asked["input"][0]) == ("/v1/embeddings", "Bearer k1", "m", "p:a")


@pytest.mark.parametrize(
    ("statuses", "dropped", "cause"), [([401], 0, "401"), ([302], 0, "302"), ([], 1, "one embedding")]
)
def test_an_endpoint_that_fails_is_no_model(api, tmp_path, statuses, dropped, cause):
    api.statuses, api.dropped = list(statuses), dropped
    with pytest.raises(NoModel, match=cause):
        Embedder(api.settings, tmp_path)
    assert len(api.seen) == 1
