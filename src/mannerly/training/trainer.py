"""One resumable pass over the samples."""

import logging
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol, TypeVar

import torch
from torch import Tensor, nn

logger = logging.getLogger(__name__)

_POOL = 4000
_WARMUP = 0.03
_SAVE_EVERY = 200


class Tokenised(Protocol):
    @property
    def tokens(self) -> list[int]: ...


_Model = TypeVar("_Model", bound=nn.Module)
_Sample = TypeVar("_Sample", bound=Tokenised)


@contextmanager
def bfloat16() -> Iterator[None]:
    """A transformer is several times quicker under this, on a processor that has the instructions."""
    able = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    with torch.autocast("cpu", torch.bfloat16, enabled=able):
        yield


def train(
    model: _Model,
    samples: Sequence[_Sample],
    summed_loss: Callable[[_Model, list[_Sample]], Tensor],
    checkpoint: Path,
    *,
    rate: float,
    batch_tokens: int,
    batches_per_step: int,
    embedding_rate: float = 0.0,
    epochs: int = 1,
    goes_on: Callable[[int], bool] = lambda _: True,
) -> None:
    """Train `model`, going on from `checkpoint` if it exists. A step mixes batches of different lengths.

    Sparse embeddings learn at `embedding_rate`. If `samples` are several `epochs` on end, `goes_on` is given the number
    of each as it ends, and may stop the training.
    """
    batches = list(_batches(samples, batch_tokens, min(_POOL, len(samples) // epochs)))
    steps = len(batches) // batches_per_step
    sparse = [module.weight for module in model.modules() if isinstance(module, nn.Embedding) and module.sparse]
    dense = [parameter for parameter in model.parameters() if all(parameter is not other for other in sparse)]
    optimizers: list[torch.optim.Optimizer] = [torch.optim.AdamW(dense, lr=rate, betas=(0.9, 0.99), fused=True)]
    if sparse:
        optimizers.append(torch.optim.SparseAdam(sparse, lr=embedding_rate, betas=(0.9, 0.99)))
    parts: list[nn.Module | torch.optim.Optimizer] = [model, *optimizers]
    first = 0
    if checkpoint.exists():
        first, *states = torch.load(checkpoint, "cpu", weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    model.train()
    started, saved, losses = time.monotonic(), first, 0.0
    for step in range(first, steps):
        for batch in batches[step * batches_per_step : (step + 1) * batches_per_step]:
            loss = summed_loss(model, batch) / (len(samples) / steps)
            loss.backward()  # type: ignore[no-untyped-call]
            losses += loss.item()
        nn.utils.clip_grad_norm_(dense, 3.0)
        for optimizer, peak in zip(optimizers, (rate, embedding_rate), strict=False):
            optimizer.param_groups[0]["lr"] = peak * min((step + 1) / (_WARMUP * steps), 1, 1.3 * (1 - step / steps))
            optimizer.step()
            optimizer.zero_grad()
        epoch = (step + 1) * epochs // steps
        ends_epoch = epoch > step * epochs // steps
        if ends_epoch and not goes_on(epoch):
            break
        if (step + 1) % _SAVE_EVERY == 0 or ends_epoch:
            partial = checkpoint.with_suffix(".partial")
            torch.save([step + 1, *(part.state_dict() for part in parts)], partial)
            partial.replace(checkpoint)
            minutes = (time.monotonic() - started) / 60
            logger.info("step %d of %d, loss %.3f, %.1f minutes", step + 1, steps, losses / (step + 1 - saved), minutes)
            saved, losses = step + 1, 0.0
    model.eval()


def _batches(samples: Sequence[_Sample], tokens: int, pool: int) -> Iterator[list[_Sample]]:
    """Batches of nearly equal lengths, so that little time goes to padding."""
    rng = random.Random(0)
    for start in range(0, len(samples), pool):
        batches: list[list[_Sample]] = [[]]
        for sample in sorted(samples[start : start + pool], key=lambda sample: len(sample.tokens)):
            if batches[-1] and (len(batches[-1]) + 1) * len(sample.tokens) > tokens:
                batches.append([])
            batches[-1].append(sample)
        rng.shuffle(batches)
        yield from batches
