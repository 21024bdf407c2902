"""Builds int8 ONNX graphs whose scales are fixed, so that a text scores the same in any batch."""

from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

Array = NDArray[Any]
Range = tuple[Array, Array]
"""The least and the greatest value seen in each channel."""

# With 8-bit weights, processors that lack VNNI saturate their 16-bit sums and give other results.
_WEIGHT_LEVELS = 63
MICROSOFT = "com.microsoft"


def array(tensor: Tensor) -> Array:
    return tensor.detach().numpy()


class Graph:
    """Its input is `tokens`: a batch of sequences of one length."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = (f"v{number}" for number in count())

    def op(self, kind: str, *inputs: str | Array | np.generic, **attributes: Any) -> str:
        output = next(self._names)
        self._nodes.append(helper.make_node(kind, [*map(self._named, inputs)], [output], **attributes))
        return output

    def embedding(self, table: Array) -> str:
        scales = np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-8) / 127
        rows = self.op("Gather", np.round(table / scales).astype(np.int8), "tokens")
        return self.op("Mul", self._single(rows), self.op("Gather", scales, "tokens"))

    def quantised(self, value: str, seen: Range, weight: Array) -> tuple[str, Array, np.float32, Array, np.uint8]:
        """The input and the weights as integers, then their scales and the input's zero point."""
        # A few channels run far larger than the rest; the weights take over half of that spread.
        smoothing = np.sqrt(np.maximum(np.maximum(-seen[0], seen[1]), 1e-3) / np.abs(weight).max(axis=0))
        low, high = min((seen[0] / smoothing).min(), 0), (seen[1] / smoothing).max()
        scale = np.float32((high - low) / 255)
        zero = np.uint8(round(-low / scale))
        weight = (weight * smoothing).T
        weight_scales = np.maximum(np.abs(weight).max(axis=0), 1e-8) / _WEIGHT_LEVELS
        integers = self.op("QuantizeLinear", self.op("Mul", value, 1 / smoothing), scale, zero)
        return integers, np.round(weight / weight_scales).astype(np.int8), scale, weight_scales, zero

    def linear(self, value: str, seen: Range, weight: Array, bias: Array) -> str:
        return self.op("MatMulIntegerToFloat", *self.quantised(value, seen, weight), "", bias, domain=MICROSOFT)

    def pooled(self, states: str) -> str:
        """The mean and the peak over the tokens."""
        mean = self._single(self.op("ReduceMean", self._double(states), axes=[1]))
        return self.op("Concat", mean, self.op("ReduceMax", states, axes=[1]), axis=2)

    def head(self, value: str, layer: nn.Linear) -> str:
        """A layer with one output over each token, or with several over a pooled value."""
        products = self._double(self.op("Mul", value, array(layer.weight)))
        return self.op(
            "Add", self._single(self.op("ReduceSum", products, np.array([2]), keepdims=0)), array(layer.bias)
        )

    def finished(self, logits: str, width: int, *token_logits: str) -> bytes:
        tokens = helper.make_tensor_value_info("tokens", TensorProto.INT32, ["batch", "length"])
        outputs = [helper.make_tensor_value_info(logits, TensorProto.FLOAT, ["batch", width])]
        outputs += [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", "length"]) for name in token_logits
        ]
        graph = helper.make_graph(self._nodes, "mannerly", [tokens], outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())

    def _named(self, value: str | Array | np.generic) -> str:
        if isinstance(value, str):
            return value
        self._constants.append(numpy_helper.from_array(np.asarray(value), next(self._names)))
        return str(self._constants[-1].name)

    def _double(self, value: str) -> str:
        """The order of a sum depends on the batch's size, and in single precision that would show in the scores."""
        return self.op("Cast", value, to=TensorProto.DOUBLE)

    def _single(self, value: str) -> str:
        return self.op("Cast", value, to=TensorProto.FLOAT)
