"""A trained rewriter as a folder that `rewrite` can use."""

import io
import tempfile
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from tokenizers import Tokenizer
from torch import Tensor, nn

from mannerly.models.folder import write_folder


class _Half(nn.Module):
    def __init__(self, model: nn.Module, method: str) -> None:
        super().__init__()
        self.model, self._method = model, method

    def forward(self, *inputs: Tensor) -> Any:
        return getattr(self.model, self._method)(*inputs)


def export_rewriter(model: Any, tokenizer: Tokenizer, folder: Path) -> None:
    """`model` has `encode(source)` and `decode(memory, prefix)`."""
    source, prefix = torch.tensor([[3, 4, 5, 1]]), torch.tensor([[0, 3, 4]])
    with torch.no_grad():
        files = {
            "encoder.onnx": _graph(_Half(model, "encode"), source=source),
            "decoder.onnx": _graph(_Half(model, "decode"), memory=model.encode(source), prefix=prefix),
            "tokenizer.json": tokenizer.to_str().encode(),
        }
    write_folder(folder, files)


def _graph(half: nn.Module, **inputs: Tensor) -> bytes:
    lengths = {name: {1: f"{name}_length"} for name in inputs}
    traced: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            half.eval(), tuple(inputs.values()), traced, input_names=list(inputs), dynamic_axes=lengths, dynamo=False
        )
    with tempfile.TemporaryDirectory() as scratch:
        # A sentence runs alone, so dynamic scales cannot depend on its neighbours. See `graph.py` for the range.
        small = Path(scratch, "int8.onnx")
        quantize_dynamic(onnx.load_from_string(traced.getvalue()), small, per_channel=True, reduce_range=True)
        return small.read_bytes()
