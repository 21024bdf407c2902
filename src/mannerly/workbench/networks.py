"""The word-based networks. Each is a body that turns embedded tokens into states, which are pooled and scored."""

import torch
from torch import Tensor, nn


class Convnet(nn.Module):
    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.outputs = size
        self.layers = nn.Sequential(
            nn.Conv1d(width, size, 3, padding=1),
            nn.ReLU(),
            nn.MaxPool1d(3, stride=1, padding=1),
            nn.Conv1d(size, size, 3, padding=1),
            nn.ReLU(),
        )

    def forward(self, embedded: Tensor) -> Tensor:
        states: Tensor = self.layers(embedded.transpose(1, 2))
        return states.transpose(1, 2)


class TextCNN(nn.Module):
    """Convolutions of several reaches, side by side."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(width, size, reach, padding=reach // 2) for reach in (1, 3, 5))
        self.outputs = size * len(self.filters)

    def forward(self, embedded: Tensor) -> Tensor:
        channels = embedded.transpose(1, 2)
        return torch.cat([filters(channels) for filters in self.filters], dim=1).relu().transpose(1, 2)


class Recurrent(nn.Module):
    def __init__(self, width: int, size: int, *, cell: type[nn.LSTM | nn.GRU], both_ways: bool) -> None:
        super().__init__()
        self.outputs = size * (1 + both_ways)
        self.cell = cell(width, size, batch_first=True, bidirectional=both_ways)

    def forward(self, embedded: Tensor) -> Tensor:
        states: Tensor = self.cell(embedded)[0]
        return states


Body = Convnet | TextCNN | Recurrent


class WordNetwork(nn.Module):
    def __init__(self, embeddings: Tensor, body: Body, outputs: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(embeddings), embeddings.shape[1], sparse=True, _weight=embeddings.clone())
        self.body, self.dropout = body, dropout
        self.labels = nn.Linear(2 * body.outputs, outputs)

    def forward(self, tokens: Tensor) -> tuple[Tensor]:
        """Token 0 is padding."""
        real = (tokens != 0).unsqueeze(-1).float()
        embedded = self.embedding(tokens) * real
        if self.training:  # Dropping a channel for a whole text is far cheaper than a draw for every token.
            embedded = embedded * nn.functional.dropout(torch.ones_like(embedded[:, :1]), self.dropout)
        states = self.body(embedded)
        mean, peak = (states * real).sum(1) / real.sum(1), (states + (real - 1) * 1e4).max(1).values
        return (self.labels(torch.cat([mean, peak], dim=1)),)
