"""Makes an ONNX graph of a BERT model that is published only as safetensors, so that it runs without torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

INPUTS = ("input_ids", "token_type_ids", "attention_mask")
_RUNTIME = "com.microsoft"


def is_plain_bert(config: Mapping[str, Any]) -> bool:
    said = (config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute"))
    return said == ("bert", "gelu", "absolute")


def bert_graph(weights: Path, config: Mapping[str, Any]) -> bytes:
    """It gives the logits of a model that has a classifier, and of any other each token's vector."""
    graph = _Graph({name.removeprefix("bert."): held for name, held in load_file(weights).items()}, config)
    hidden = graph.embedded()
    for number in range(config["num_hidden_layers"]):
        hidden = graph.layer(hidden, f"encoder.layer.{number}")
    return graph.finished(graph.classified(hidden) if "classifier.weight" in graph.weights else hidden)


class _Graph:
    def __init__(self, weights: Mapping[str, Any], config: Mapping[str, Any]) -> None:
        self.weights, self._heads = weights, config["num_attention_heads"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def embedded(self) -> str:
        ids, kinds, _ = INPUTS
        length = self._node("Shape", ids, start=1)
        places = self._node("Slice", self._weight("embeddings.position_embeddings.weight"), self._whole([0]), length)
        words = self._node("Gather", self._weight("embeddings.word_embeddings.weight"), ids)
        sides = self._node("Gather", self._weight("embeddings.token_type_embeddings.weight"), kinds)
        return self._normed(self._node("Add", words, sides), places, "embeddings")

    def layer(self, hidden: str, name: str) -> str:
        sides = [f"{name}.attention.self.{side}" for side in ("query", "key", "value")]
        weight = self._real(numpy.concatenate([self.weights[f"{side}.weight"].T for side in sides], axis=1))
        bias = self._real(numpy.concatenate([self.weights[f"{side}.bias"] for side in sides]))
        mask = self._node("Cast", INPUTS[2], to=TensorProto.INT32)
        attended = self._node("Attention", hidden, weight, bias, mask, domain=_RUNTIME, num_heads=self._heads)
        mixed = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._normed(mixed, hidden, f"{name}.attention.output")
        wide = self._node("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._normed(self._dense(wide, f"{name}.output.dense"), hidden, f"{name}.output")

    def classified(self, hidden: str) -> str:
        first = self._node("Gather", hidden, self._whole(0), axis=1)
        return self._dense(self._node("Tanh", self._dense(first, "pooler.dense")), "classifier")

    def finished(self, output: str) -> bytes:
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"]) for name in INPUTS]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString())

    def _dense(self, given: str, name: str) -> str:
        product = self._node("MatMul", given, self._real(self.weights[f"{name}.weight"].T))
        return self._node("Add", product, self._weight(f"{name}.bias"))

    def _normed(self, one: str, other: str, name: str) -> str:
        scale, shift = (self._weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._node("LayerNormalization", self._node("Add", one, other), scale, shift, epsilon=self._epsilon)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def _weight(self, name: str) -> str:
        return self._real(self.weights[name])

    def _real(self, values: Any) -> str:
        return self._constant(numpy.ascontiguousarray(values, dtype=numpy.float32))

    def _whole(self, values: int | list[int]) -> str:
        return self._constant(numpy.array(values, dtype=numpy.int64))

    def _constant(self, values: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name
