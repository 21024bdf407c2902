from pathlib import Path

import numpy as np
import pytest

from mannerly.labels import LABELS
from mannerly.models.network import Network

pytestmark = pytest.mark.extra("train")

RNG = np.random.default_rng(0)
SEQUENCES = [[101, *RNG.integers(1, 50, length).tolist(), 102] for length in RNG.integers(1, 20, 300)]


def tiny_encoder():
    from transformers import BertConfig, BertModel

    from mannerly.training.encoder import Encoder

    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    return Encoder(BertModel(BertConfig(vocab_size=103, hidden_dropout_prob=0, **sizes), add_pooling_layer=False))


def tiny_screen():
    import torch

    from mannerly.training.screen import Screen

    return Screen(torch.randn(103, 64))


def fit(model, checkpoint):
    """Teaches it to spot token 7."""
    from mannerly.training.loss import label_loss
    from mannerly.training.samples import Sample
    from mannerly.training.trainer import train

    width, marks = model.labels.out_features, hasattr(model, "marks")
    samples = [
        Sample(tokens, [float(7 in tokens)] * width, [float(token == 7) for token in tokens] if marks else None, 1.0)
        for _, *tokens, _ in SEQUENCES * 12
    ]
    train(model, samples, label_loss, checkpoint, rate=3e-3, embedding_rate=2e-2, batch_tokens=150, batches_per_step=2)


@pytest.mark.parametrize(("make", "exporter"), [(tiny_encoder, "export_encoder"), (tiny_screen, "export_screen")])
def test_a_network_learns_resumes_and_exports(tmp_path, make, exporter):
    import torch

    from mannerly.training import export

    torch.manual_seed(0)
    fit(make(), tmp_path / "run.pt")
    saved = (tmp_path / "run.pt").read_bytes()
    fit(resumed := make(), tmp_path / "run.pt")
    assert (tmp_path / "run.pt").read_bytes() == saved

    logits, _ = Network(getattr(export, exporter)(resumed, SEQUENCES), 256).run(SEQUENCES)
    assert np.mean((logits[:, 0] > 0) == [7 in sequence for sequence in SEQUENCES]) > 0.97
    exact = np.vstack([resumed(torch.tensor([sequence]))[0].detach().numpy() for sequence in SEQUENCES])
    assert np.abs(logits - exact).mean() < 0.1


def test_written_examples_are_filled_and_labelled():
    from mannerly.training.examples import written_rows

    rows = written_rows(Path(__file__).parents[1] / "recipes/examples", "train")
    assert not rows["text"].str.contains(r"\[\[|\{(people|person|adj|link|invite|phone)\}").any()
    assert rows.filter(corpus="written/kind_mentions").select(LABELS).to_numpy().max() == 0
    assert rows.filter(corpus="written/scam")["scam"].min() == 1
    assert rows.filter(corpus="written/insults")["spans"].is_not_null().mean() > 0.9


def test_axobots_method():
    from mannerly.training.bayes_forest import BayesForest, clean

    text = "**LF EARLY SUPPORTER DM ASAP GOT CRAZY OFFERS** <a:Early:909664561093828659> || @everyone||"
    assert clean(text) == "lf earli support dm asap got crazi offer discordemoji everyon"
    forest = BayesForest(lambda _: 0.0).fit(["FREE nitro gift!", "see you at lunch"] * 10, [1, 0] * 10)
    assert forest.certainty(["free gifts!", "lunch today"]).tolist() == [1, 0]
