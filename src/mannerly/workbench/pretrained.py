"""The pretrained BERT that the encoder fine-tunes. The other networks start from its word pieces."""

from collections.abc import Callable
from functools import cache

import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

from mannerly.errors import ModelError
from mannerly.models.own import token_reader

_WIDTH = 128


@cache
def base_tokenizer(base: str) -> Tokenizer:
    """The first thing that is asked of `base`, so it also checks it."""
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    try:
        config = AutoConfig.from_pretrained(base)
        tokenizer: Tokenizer = AutoTokenizer.from_pretrained(base).backend_tokenizer
    except (OSError, ValueError) as error:
        raise ModelError(f"{base} cannot be loaded. Offline, pass --base with a folder. {error}") from error
    if config.model_type != "bert" or config.hidden_act != "gelu":
        raise ModelError(f"--base must be a BERT with GELU, and {base} is a {config.model_type}.")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


@cache
def base_tokens(base: str) -> Callable[[str], list[int]]:
    return token_reader(base_tokenizer(base))


@cache
def base_embeddings(base: str) -> Tensor:
    """Their main directions, which keep most of the meaning at a fraction of the cost."""
    table = AutoModel.from_pretrained(base).get_input_embeddings().weight.detach().float()
    centred = table - table.mean(0)
    main: Tensor = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -_WIDTH:]
    return main / main.std() * 0.4
