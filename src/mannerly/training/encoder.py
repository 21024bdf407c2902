"""The encoder: a pretrained BERT with a head for the labels and one for the offending words."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel

from mannerly.labels import LABELS

BASE = "sentence-transformers/all-MiniLM-L6-v2"


class Encoder(nn.Module):
    def __init__(self, bert: Any, outputs: int = len(LABELS)) -> None:
        super().__init__()
        self.bert = bert
        self.bert.embeddings.word_embeddings.sparse = True
        width = self.bert.config.hidden_size
        self.labels = nn.Linear(2 * width, outputs)
        self.marks = nn.Linear(width, 1)
        for head in (self.labels, self.marks):
            nn.init.normal_(head.weight, std=0.005)
            nn.init.constant_(head.bias, -2.0)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Logits for each text and for each token. Token 0 is padding."""
        real = (tokens != 0).unsqueeze(-1)
        states = self.bert(input_ids=tokens, attention_mask=real.squeeze(-1)).last_hidden_state
        mean = (states * real).sum(1) / real.sum(1)
        peak = states.masked_fill(~real, -1e4).max(1).values
        return self.labels(torch.cat([mean, peak], dim=1)), self.marks(states).squeeze(-1)


def pretrained_encoder(base: str = BASE, outputs: int = len(LABELS)) -> Encoder:
    # One short pass does not overfit, and dropout is slow on a CPU.
    no_dropout: dict[str, Any] = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    return Encoder(AutoModel.from_pretrained(base, add_pooling_layer=False, **no_dropout), outputs)
