"""The models of search: one that embeds a text, and a cross-encoder that scores a passage for a question."""

import json
import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy

from onetruth.config.search import Embedding
from onetruth.vectors.encoder import Encoder, Floats
from onetruth.vectors.endpoint import embed_at
from onetruth.vectors.hub import POOLING, NoModel, weights_in

_PROBE = "The quick brown fox audits 1,024 tonnes of copper."
_PROBE_DIMENSIONS = 64


def is_same_model(probe: Sequence[float], other: Sequence[float]) -> bool:
    """Another processor, or a busy endpoint, gives slightly other numbers."""
    return len(probe) == len(other) and math.dist(probe, other) <= 0.05 * math.hypot(*other)


class Embedder:
    def __init__(self, settings: Embedding, project: Path) -> None:
        """Raises NoModel unless it has embedded a first text."""
        self._settings = settings
        self._embed: Callable[[Sequence[str]], Floats] = (
            partial(embed_at, settings) if settings.url else partial(_pooled, _encoder(settings.model, project))
        )
        (vector,) = self._unit([_PROBE])
        self.dimensions = len(vector)
        self.probe = tuple(round(float(value), 5) for value in vector[:_PROBE_DIMENSIONS])
        """What it makes of one fixed text. A name can come to mean other weights, and this cannot."""

    def made(self, probe: Sequence[float]) -> bool:
        return is_same_model(probe, self.probe)

    def passages(self, texts: Sequence[str]) -> Floats:
        return self._unit([self._settings.passage_prefix + text for text in texts])

    def question(self, text: str) -> Floats:
        return self._unit([self._settings.query_prefix + text])[0]  # type: ignore[no-any-return]

    def _unit(self, texts: Sequence[str]) -> Floats:
        vectors = self._embed(texts)
        lengths = numpy.linalg.norm(vectors, axis=1, keepdims=True)
        if vectors.shape[1] < 2 or not (numpy.isfinite(lengths).all() and lengths.all()):
            raise NoModel(f"{self._settings.model} gives no usable vectors. Is it an embedding model?")
        return numpy.asarray(vectors / lengths, dtype=numpy.float32)


class Reranker:
    def __init__(self, name: str, project: Path) -> None:
        self._name, self._encoder = name, _encoder(name, project)
        self.scores(_PROBE, [_PROBE])

    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        scores = numpy.zeros(len(passages))
        for places, logits, _ in self._encoder.run([(question, passage) for passage in passages]):
            if logits.shape != (len(places), 1):
                raise NoModel(f"{self._name} is no cross-encoder: it does not give one score for a pair of texts")
            scores[places] = logits[:, 0]
        return [float(score) for score in scores]


def _encoder(name: str, project: Path) -> Encoder:
    own = weights_in(project / Path(name).expanduser())
    return _loaded(name, project, own and own.stat().st_mtime_ns)


@lru_cache(maxsize=3)
def _loaded(name: str, project: Path, version: int | None) -> Encoder:
    return Encoder(name, project)


def _pooled(encoder: Encoder, texts: Sequence[str]) -> Floats:
    described = encoder.folder / POOLING
    by_first = described.is_file() and json.loads(described.read_bytes()).get("pooling_mode_cls_token")
    found: dict[int, Floats] = {}
    for places, output, mask in encoder.run(texts):
        # The sum points where the mean does.
        pooled = output if output.ndim == 2 else output[:, 0] if by_first else (output * mask[:, :, None]).sum(axis=1)
        found.update(zip(places, pooled, strict=True))
    return numpy.array([found[place] for place in range(len(texts))], dtype=numpy.float32)
