"""Trained networks as int8 ONNX."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mannerly.text.windows import WINDOW
from mannerly.training.encoder import Encoder
from mannerly.training.graph import MICROSOFT, Graph, Range, array
from mannerly.training.screen import Screen


def input_ranges(model: nn.Module, sequences: Sequence[list[int]]) -> dict[nn.Module, Range]:
    """What each linear layer is fed while the model reads `sequences`."""
    ranges: dict[nn.Module, Range] = {}

    def record(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        values = array(inputs[0].flatten(end_dim=-2))
        values = np.vstack([values, *ranges.get(layer, ())])
        ranges[layer] = values.min(axis=0), values.max(axis=0)

    hooks = [layer.register_forward_pre_hook(record) for layer in model.modules() if isinstance(layer, nn.Linear)]
    with torch.inference_mode():
        for sequence in sequences:
            model(torch.tensor([sequence]))
    for hook in hooks:
        hook.remove()
    return ranges


def export_encoder(model: Encoder, sequences: Sequence[list[int]]) -> bytes:
    """`sequences` are typical inputs, which fix the scales."""
    seen, graph, config = input_ranges(model, sequences), Graph(), model.bert.config

    def linear(value: str, layer: nn.Linear) -> str:
        return graph.linear(value, seen[layer], array(layer.weight), array(layer.bias))

    def normalised(value: str, skip: str, norm: Any) -> str:
        parameters = array(norm.weight), array(norm.bias)
        # ONNX Runtime would fuse an Add into SkipLayerNormalization, whose kernel is several times slower.
        return graph.op("LayerNormalization", graph.op("Sum", value, skip), *parameters, epsilon=norm.eps)

    embeddings = model.bert.embeddings
    places = array(embeddings.position_embeddings.weight[: WINDOW + 2] + embeddings.token_type_embeddings.weight[0])
    positions = graph.op("Slice", places, np.array([0]), graph.op("Shape", "tokens", start=1))
    states = normalised(graph.embedding(array(embeddings.word_embeddings.weight)), positions, embeddings.LayerNorm)
    for layer in model.bert.encoder.layer:
        parts = layer.attention.self.query, layer.attention.self.key, layer.attention.self.value
        weight, bias = (array(torch.cat([getattr(part, name) for part in parts])) for name in ("weight", "bias"))
        integers, weight, scale, weight_scales, zero = graph.quantised(states, seen[parts[0]], weight)
        inputs = integers, weight, bias, scale, weight_scales, "", zero
        attended = graph.op("QAttention", *inputs, num_heads=config.num_attention_heads, domain=MICROSOFT)
        states = normalised(linear(attended, layer.attention.output.dense), states, layer.attention.output.LayerNorm)
        inner = graph.op("Gelu", linear(states, layer.intermediate.dense), domain=MICROSOFT)
        states = normalised(linear(inner, layer.output.dense), states, layer.output.LayerNorm)
    logits = graph.head(graph.pooled(states), model.labels)
    marks = graph.head(states, model.marks)
    return graph.finished(logits, model.labels.out_features, marks)


def export_screen(model: Screen, sequences: Sequence[list[int]]) -> bytes:
    seen, graph = input_ranges(model, sequences), Graph()
    embedded = graph.op("Pad", graph.embedding(array(model.embedding.weight)), np.array([0, 1, 0, 0, 1, 0]))
    ends = (-2, -1, WINDOW + 4)
    shifted = [graph.op("Slice", embedded, *np.array([[start], [end], [1]])) for start, end in enumerate(ends)]
    filters = array(model.filters.weight), array(model.filters.bias)
    states = graph.op("Relu", graph.linear(graph.op("Concat", *shifted, axis=2), seen[model.filters], *filters))
    logits = graph.head(graph.pooled(states), model.labels)
    return graph.finished(logits, model.labels.out_features)
