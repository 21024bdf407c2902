"""Style transfer without paired examples: Nogueira dos Santos, Melnyk and Padhi (ACL 2018).

One encoder-decoder, told which style to read and to write, learns from two piles of sentences. A classifier that is
trained along with it says whether a sentence has the wanted style.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.functional import cross_entropy, one_hot
from torch.nn.utils.rnn import pad_sequence

from mannerly.models.paraphrase import END, START

POLITE, OFFENSIVE = 0, 1
WIDTH, HIDDEN, FILTERS = 100, 200, 64
_SWAPPED = 0.08
_STYLE_WEIGHT = 2.0


class Styled(NamedTuple):
    tokens: list[int]
    """Closes with the end token."""
    style: int


class StyleClassifier(nn.Module):
    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(vocabulary, WIDTH // 2) * 0.1)
        self.filters = nn.ModuleList(nn.Conv1d(WIDTH // 2, FILTERS, reach, padding=1) for reach in (1, 2, 3))
        self.styles = nn.Linear(3 * FILTERS, 2)

    def forward(self, words: Tensor) -> Tensor:
        embedded = _looked_up(words, self.table).transpose(1, 2)
        peaks = [layer(embedded).relu().amax(dim=2) for layer in self.filters]
        return torch.as_tensor(self.styles(torch.cat(peaks, dim=1)))


class StyleTransfer(nn.Module):
    """`words` are token numbers, or one-hot rows through which a gradient flows."""

    def __init__(self, vocabulary: int, *, back_transfer: bool = True) -> None:
        super().__init__()
        self.back_transfer = back_transfer
        self.table = nn.Parameter(torch.randn(vocabulary, WIDTH) * 0.3)
        self.style = nn.Embedding(2, WIDTH)
        self.encoder = nn.GRU(WIDTH, HIDDEN // 2, batch_first=True, bidirectional=True)
        self.decoder = nn.GRU(WIDTH, HIDDEN, batch_first=True)
        self.query = nn.Linear(HIDDEN, HIDDEN, bias=False)
        self.mix = nn.Linear(2 * HIDDEN + 2 * WIDTH, HIDDEN)
        self.out = nn.Linear(HIDDEN, WIDTH + 1)
        self.bias = nn.Parameter(torch.zeros(vocabulary))
        self.classifier = StyleClassifier(vocabulary)
        nn.init.normal_(self.style.weight, std=0.1)

    def encode(self, source: Tensor) -> Tensor:
        return self.read(source, torch.tensor([OFFENSIVE]))

    def decode(self, memory: Tensor, prefix: Tensor) -> Tensor:
        return self.write(memory, prefix, torch.tensor([POLITE]))[0]

    def read(self, words: Tensor, style: Tensor) -> Tensor:
        """Each word's state, beside its embedding: attending to that makes copying easy to learn."""
        embedded = _looked_up(words, self.table)
        return torch.cat([self.encoder(embedded + self.style(style)[:, None])[0], embedded], dim=2)

    def write(self, memory: Tensor, words: Tensor, style: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits of the word that follows each of `words`, and the decoder's state after them."""
        wanted = self.style(style)[:, None]
        states, last = self.decoder(_looked_up(words, self.table) + wanted, state)
        context = (self.query(states) @ memory[..., :HIDDEN].transpose(1, 2)).softmax(dim=2) @ memory
        out = self.out(self.mix(torch.cat([states, context, wanted.expand(-1, states.shape[1], -1)], dim=2)).tanh())
        vector = out[..., :-1] + 2 * out[..., -1:].sigmoid() * context[..., HIDDEN:]
        return vector @ self.table.T + self.bias, last

    def generated(self, memory: Tensor, style: Tensor) -> Tensor:
        """Greedy words as one-hot rows, which pass their softmax's gradient straight through."""
        token, state, rows = torch.full((len(memory), 1), START), None, []
        for _ in range(memory.shape[1]):
            logits, state = self.write(memory, token, style, state)
            soft, token = (logits / 2).softmax(dim=2), logits.argmax(dim=2)
            rows.append(one_hot(token, len(self.table)) + soft - soft.detach())
        return torch.cat(rows, dim=1)


def _looked_up(words: Tensor, table: Tensor) -> Tensor:
    return words @ table if words.is_floating_point() else nn.functional.embedding(words, table)


def _tensors(batch: list[Styled]) -> tuple[Tensor, Tensor]:
    tokens = pad_sequence([torch.tensor(sample.tokens) for sample in batch], batch_first=True, padding_value=END)
    return tokens, torch.tensor([sample.style for sample in batch])


def _rebuilding_loss(model: StyleTransfer, memory: Tensor, tokens: Tensor, style: Tensor) -> Tensor:
    logits, _ = model.write(memory, nn.functional.pad(tokens[:, :-1], (1, 0), value=START), style)
    return cross_entropy(logits.flatten(end_dim=1), tokens.flatten(), reduction="sum")


def warm_up_loss(model: StyleTransfer, batch: list[Styled]) -> Tensor:
    """Reconstruction, and the classifier's own loss. A few words are swapped for others, so it does not only copy."""
    tokens, style = _tensors(batch)
    noisy = tokens.where(torch.rand(tokens.shape) > _SWAPPED, tokens.roll(1, dims=0))
    classified = cross_entropy(model.classifier(tokens), style, reduction="sum")
    return _rebuilding_loss(model, model.read(noisy, style), tokens, style) + classified


def transfer_loss(model: StyleTransfer, batch: list[Styled]) -> Tensor:
    """Adds the style of the transferred sentence and, with back-transfer, the way back to the original."""
    tokens, style = _tensors(batch)
    # Generated sentences teach the generator only, or the classifier would learn to agree with it.
    fixed = {name: weights.detach() for name, weights in model.classifier.named_parameters()}

    def style_loss(words: Tensor, wanted: Tensor) -> Tensor:
        return cross_entropy(functional_call(model.classifier, fixed, words), wanted, reduction="none")

    moved = model.generated(model.read(tokens, style), 1 - style)
    loss = warm_up_loss(model, batch) + _STYLE_WEIGHT * style_loss(moved, 1 - style).sum()
    if model.back_transfer:
        memory = model.read(moved, 1 - style)
        loss = loss + _rebuilding_loss(model, memory, tokens, style)
        loss = loss + style_loss(model.generated(memory, style), style).sum()
    return loss
