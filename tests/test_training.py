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


def test_a_rewriter_trains_from_a_plain_file_of_posts(cli, tmp_path):
    things, states = ["printer", "train", "server", "film", "game", "phone"], ["slow", "late", "loud", "old", "new"]
    posts = [
        f"{owner} {thing} is {how} {state}"
        for owner in ("my", "the", "our", "that")
        for thing in things
        for state in states
        for how in ("fucking", "very")
    ]
    (tmp_path / "few.txt").write_text("\n".join(posts[:20]))
    assert "needs 100 of each" in cli("train-rewriter", "few.txt", "-o", "own")[2]
    (tmp_path / "posts.txt").write_text("\n".join(posts))
    assert cli("train-rewriter", "posts.txt", "-o", "own", "--samples", 4000)[0] == 0
    assert cli("rewrite", "--rewriter", "own", "My train is fucking late")[1] == "My train is very late\n"
    assert "not empty" in cli("train-rewriter", "posts.txt", "-o", "own")[2]


def test_a_t5_rewords_as_it_was_taught_both_exported_and_as_a_teacher(tmp_path):
    import torch
    from transformers import T5Config, T5ForConditionalGeneration

    from mannerly.models.folder import ModelFolder
    from mannerly.models.paraphrase import END, Paraphraser
    from mannerly.training.paired import Pair, PairedModel, paired_loss
    from mannerly.training.posts import word_tokenizer
    from mannerly.training.rewriter_export import export_rewriter
    from mannerly.training.taught_pairs import taught_pairs
    from mannerly.training.trainer import train

    torch.manual_seed(0)
    pairs = {"this is shit": "this is bad", "go away , you idiot": "go away", "you idiot": "you moron"}
    tokenizer = word_tokenizer({0: [text.split() for pair in pairs.items() for text in pair]})
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 1, "num_heads": 2, "dropout_rate": 0}
    model = PairedModel(T5ForConditionalGeneration(T5Config(vocab_size=tokenizer.get_vocab_size(), **sizes)))
    samples = [Pair(*([*tokenizer.encode(text).ids, END] for text in pair)) for pair in pairs.items()] * 200
    train(model, samples, paired_loss, tmp_path / "checkpoint", rate=1e-2, batch_tokens=12, batches_per_step=2)
    export_rewriter(model, tokenizer, tmp_path / "rewriter")
    exported = Paraphraser(ModelFolder(tmp_path / "rewriter"))
    assert {rude: next(exported.rewordings(rude)) for rude in pairs} == pairs
    taught = taught_pairs(model, tokenizer, [rude.split() for rude in [*pairs, "unknown words"]])
    assert {" ".join(polite) for _, polite in taught} == {"this is bad", "go away"}
