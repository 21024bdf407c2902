"""Every architecture that `mannerly train` offers."""

from collections.abc import Callable
from functools import partial

from torch import nn

from mannerly.training.encoder import pretrained_encoder
from mannerly.training.export import export_encoder
from mannerly.training.trainer import bfloat16
from mannerly.workbench.lesson import Architecture, Knobs
from mannerly.workbench.linear import Linear, bagged_bayes, logistic
from mannerly.workbench.networks import Body, Convnet, Recurrent, TextCNN, WordNetwork
from mannerly.workbench.neural import Neural
from mannerly.workbench.pretrained import base_embeddings


def _word_network(body: Callable[[int, int], Body]) -> Neural:
    def build(base: str, outputs: int, knobs: Knobs) -> nn.Module:
        embeddings = base_embeddings(base)
        return WordNetwork(embeddings, body(embeddings.shape[1], int(knobs["size"])), outputs, knobs["dropout"])

    rates = {"rate": (6e-3, 2e-3), "embedding_rate": (1e-2, 3e-3, 2e-2)}
    return Neural(build, {"size": (64, 32, 128), "dropout": (0.3, 0.1, 0.5), **rates})


def _encoder(base: str, outputs: int, _: Knobs) -> nn.Module:
    encoder = pretrained_encoder(base, outputs)
    encoder.bert.set_attn_implementation("eager")  # In bfloat16 on a CPU, the fused kernel is the slower.
    return encoder


ARCHITECTURES: dict[str, Architecture] = {
    "tfidf": Linear(logistic, {"freedom": (4, 1, 16), "terms": (50_000, 15_000, 200_000)}),
    "bayes-forest": Linear(bagged_bayes, {"voters": (30, 100), "smoothing": (0.1, 0.02, 1), "terms": (20_000, 5_000)}),
    "convnet": _word_network(Convnet),
    "textcnn": _word_network(TextCNN),
    "lstm": _word_network(partial(Recurrent, cell=nn.LSTM, both_ways=False)),
    "bilstm": _word_network(partial(Recurrent, cell=nn.LSTM, both_ways=True)),
    "gru": _word_network(partial(Recurrent, cell=nn.GRU, both_ways=True)),
    "encoder": Neural(
        _encoder,
        {"rate": (1e-4, 5e-5, 2e-4), "embedding_rate": (5e-4, 1e-4)},
        epochs=3,
        batch_tokens=520,
        export=lambda model, sequences: {"encoder.onnx": export_encoder(model, sequences)},
        precision=bfloat16,
    ),
}
