"""The bundled rewriter: T5, fine-tuned on pairs."""

import json
import re
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers import T5ForConditionalGeneration

from mannerly.rewriting.sentence import KEPT
from mannerly.training.trainer import bfloat16

BASE, TEACHER = "google-t5/t5-small", "google/flan-t5-base"
_OWN_PIECES = {"<pad>": "<pad>", "</s>": "</s>", "<unk>": "<unk>", "<extra_id_0>": f"▁{KEPT}"}
_ALWAYS_SCORED = 2500


class Pair(NamedTuple):
    tokens: list[int]
    target: list[int]
    """Both close with the end token."""


def english_tokenizer(words: set[str]) -> tuple[Tokenizer, list[int]]:
    """T5's tokenizer with only the pieces that lower-case `words` need, and those pieces' old numbers."""
    full = Tokenizer.from_pretrained(BASE)
    used = {token for encoding in full.encode_batch(sorted(words)) for token in encoding.ids}
    pieces = json.loads(full.to_str())["model"]["vocab"]
    kept = [
        token
        for token, (piece, _) in enumerate(pieces)
        if piece in _OWN_PIECES or (re.fullmatch("▁?[!-@[-~]*", piece) and (token in used or len(piece) < 3))
    ]
    vocabulary = [(_OWN_PIECES.get(piece, piece), score) for piece, score in (pieces[token] for token in kept)]
    tokenizer = Tokenizer(models.Unigram(vocabulary, unk_id=2))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    return tokenizer, kept


class PairedModel(nn.Module):
    def __init__(self, t5: Any) -> None:
        super().__init__()
        self.t5 = t5

    def encode(self, source: Tensor) -> Tensor:
        return torch.as_tensor(self.t5.encoder(input_ids=source).last_hidden_state)

    def decode(self, memory: Tensor, prefix: Tensor) -> Tensor:
        """Logits of the token that follows each one of `prefix`."""
        return torch.matmul(self.states(memory, prefix), self.t5.lm_head.weight.T)

    def states(self, memory: Tensor, prefix: Tensor, real: Tensor | None = None) -> Tensor:
        states = self.t5.decoder(prefix, encoder_hidden_states=memory, encoder_attention_mask=real, use_cache=False)
        shares_table = self.t5.lm_head.weight is self.t5.shared.weight
        return torch.as_tensor(states.last_hidden_state * (self.t5.config.d_model**-0.5 if shares_table else 1))


def pretrained_rewriter(kept_tokens: list[int]) -> PairedModel:
    return PairedModel(_pretrained(BASE, kept_tokens))


def pretrained_teacher(kept_tokens: list[int]) -> PairedModel:
    """Its feed-forward layers stay as they are, which saves time."""
    t5 = _pretrained(TEACHER, kept_tokens, dense_act_fn="gelu_pytorch_tanh")
    for name, parameter in t5.named_parameters():
        parameter.requires_grad &= "DenseReluDense" not in name
    return PairedModel(t5)


def _pretrained(name: str, kept_tokens: list[int], **options: Any) -> Any:
    # A few short passes do not overfit, and both dropout and fused attention are slow on a CPU.
    t5: Any = T5ForConditionalGeneration.from_pretrained(name, dropout_rate=0.0, attn_implementation="eager", **options)
    inputs, outputs = t5.shared.weight, t5.lm_head.weight
    t5.set_input_embeddings(nn.Embedding.from_pretrained(inputs[kept_tokens]))  # type: ignore[no-untyped-call]
    t5.lm_head.weight = t5.shared.weight if outputs is inputs else nn.Parameter(outputs[kept_tokens], False)
    return t5


@bfloat16()
def paired_loss(model: PairedModel, batch: list[Pair]) -> Tensor:
    source, target = (pad_sequence([*map(torch.tensor, side)], batch_first=True) for side in zip(*batch, strict=True))
    memory = model.t5.encoder(input_ids=source, attention_mask=source != 0).last_hidden_state
    states = model.states(memory, nn.functional.pad(target[:, :-1], (1, 0)), source != 0)[target != 0]
    # Rivals are the commonest pieces, which come first, those of this batch, and a few at random.
    table = model.t5.lm_head.weight
    others = torch.arange(len(table))[:_ALWAYS_SCORED], source.flatten(), torch.randint(len(table), (1500,))
    rivals, places = torch.unique(torch.cat([target[target != 0], *others]), return_inverse=True)
    return cross_entropy(states @ table[rivals].T, places[: len(states)], reduction="sum")
