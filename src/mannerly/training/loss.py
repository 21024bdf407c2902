"""What the encoder and the screen minimise."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from mannerly.training.samples import UNKNOWN, Sample

_MARKS_WEIGHT = 0.35


def label_loss(model: nn.Module, batch: list[Sample]) -> Tensor:
    longest = len(batch[-1].tokens)
    padded = [sample.sequence + [0] * (longest - len(sample.tokens)) for sample in batch]
    logits, mark_logits = model(torch.from_numpy(np.array(padded)))
    targets = torch.tensor([sample.targets for sample in batch])
    weights = torch.tensor([[sample.weight] for sample in batch]) * (targets != UNKNOWN)
    loss = binary_cross_entropy_with_logits(logits, targets.clamp(min=0), weights, reduction="sum")
    for row, sample in enumerate(batch):
        if sample.marks:
            marked = mark_logits[row, 1 : len(sample.marks) + 1]
            loss = loss + _MARKS_WEIGHT * binary_cross_entropy_with_logits(
                marked, torch.tensor(sample.marks), reduction="sum"
            )
    return loss
