"""Runs a transformer on this machine, through ONNX Runtime."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

from onetruth.vectors.hub import NoModel, model_folder, weights_in

Floats = NDArray[numpy.float32]
_BATCH_TOKENS = 4096
_USUAL_TOKENS = 512


class Encoder:
    def __init__(self, name: str, project: Path) -> None:
        from tokenizers import Tokenizer, Truncation

        self.folder = model_folder(name, project)
        try:
            described = self.folder / "config.json"
            config = json.loads(described.read_bytes()) if described.is_file() else {}
            self._session = _session(self.folder, name, config)
            self._tokenizer = Tokenizer.from_file(self.folder / "tokenizer.json").compile()
        except NoModel:
            raise
        except Exception as error:  # each of three libraries has errors of its own
            raise NoModel(f"{name} does not load: {type(error).__name__}: {error}".splitlines()[0]) from None
        # A tokenizer's own limit is often far below the model's. RoBERTa's kin keep two positions for themselves.
        most = config.get("max_position_embeddings", _USUAL_TOKENS)
        self._truncation = Truncation(most - 2 * (most % 8 == 2))
        self._inputs = {each.name for each in self._session.get_inputs()}

    def run(self, texts: Sequence[str | tuple[str, str]]) -> Iterator[tuple[list[int], Floats, NDArray[Any]]]:
        """For each batch: its places in `texts`, the model's output, and which tokens are no padding."""
        # A user's "[SEP]" is text like any other.
        options: dict[str, Any] = {"encode_special_tokens": True, "padding": None, "truncation": self._truncation}
        encoded = self._tokenizer.encode_batch(texts, **options)
        waiting = sorted(range(len(texts)), key=lambda place: len(encoded[place]))
        while waiting:
            longest = max(len(encoded[waiting[-1]]), 1)
            places = [waiting.pop() for _ in range(min(len(waiting), max(_BATCH_TOKENS // longest, 1)))]
            ids, kinds, mask = numpy.zeros((3, len(places), longest), dtype=numpy.int64)
            for row, each in enumerate(encoded[place] for place in places):
                ids[row, : len(each)], kinds[row, : len(each)], mask[row, : len(each)] = each.ids, each.type_ids, 1
            given = {"input_ids": ids, "token_type_ids": kinds, "attention_mask": mask}
            yield places, self._session.run(None, {name: given[name] for name in self._inputs})[0], mask


def _session(folder: Path, name: str, config: dict[str, Any]) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it must be set before the library loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    weights = weights_in(folder)
    model: str | bytes = str(weights)
    if weights and weights.suffix == ".safetensors":
        from onetruth.vectors.bert import bert_graph, is_plain_bert

        if not is_plain_bert(config):
            raise NoModel(f"{name} has no ONNX file, and is no BERT model. Export it to ONNX, and name its folder")
        model = bert_graph(weights, config)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the index needs the cores next
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
