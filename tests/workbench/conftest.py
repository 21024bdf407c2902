import pytest
from workbench_samples import ROWS, train


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """A BERT of a few thousand weights, so that nothing is downloaded."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = sorted({word for text, _ in ROWS for word in text.lower().split()} | {"die", "reveal", "sell", "blade"})
    vocabulary = {word: token for token, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    bert, folder = BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)), tmp_path_factory.mktemp("base")
    table = bert.embeddings.word_embeddings.weight.data
    table[vocabulary["blade"]] = table[vocabulary["sword"]] + 0.001
    bert.save_pretrained(folder)
    BertTokenizer(vocabulary).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def own(tmp_path_factory):
    return train(tmp_path_factory.mktemp("own") / "model")
