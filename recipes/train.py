"""Trains the bundled models. Each step keeps its result in WORK, so a second run goes on where the first stopped."""

import json
import logging
from pathlib import Path

import polars as pl
import torch
import typer

from mannerly.detectors.links import LinkJudge
from mannerly.labels import LABELS
from mannerly.models.folder import write_folder
from mannerly.text.reader import Reader
from mannerly.training import calibration
from mannerly.training.card import model_card
from mannerly.training.corpora import Corpora
from mannerly.training.encoder import pretrained_encoder
from mannerly.training.examples import written_rows
from mannerly.training.export import export_encoder, export_screen
from mannerly.training.hashed import saved_weights
from mannerly.training.loss import label_loss
from mannerly.training.names import train_names
from mannerly.training.scams import ScamTrainer
from mannerly.training.screen import Screen, screen_samples
from mannerly.training.trainer import train
from mannerly.training.vocabulary import learn_words
from mannerly.training.workspace import Workspace

EXAMPLES = Path(__file__).with_name("examples")
PASSES = [
    # The learning rate, then the share of its usual rows for each corpus, by the longest prefix of its name.
    (1.3e-4, {"": 1.0}),
    (8e-5, {"": 0.28, "written": 1.0, "jigsaw": 0.38, "hatemoji_build": 0.6, "scams": 0.6, "foreign": 0.7}),
    (6e-5, {"": 0.2, "written": 0.33, "written/scam": 0.6, "written/honest": 0.6, "scams": 0.9, "jigsaw": 0.45,
            "toxic_spans": 0.55, "olid": 0.55, "nonparallel": 0.7, "convabuse": 0.6, "conda": 0.35,
            "hatemoji_build": 0.4, "dynahate": 0.16}),
]  # fmt: skip
ENCODER_STEP = {"batch_tokens": 520, "batches_per_step": 4}
SCREEN_LOSS = 0.0025
MARK = 0.4


def labelled_rows(data: Path, space: Workspace) -> pl.DataFrame:
    if not space.corpora.exists():
        corpora = Corpora(data, space.teacher)
        space.word_weights.write_text(json.dumps(corpora.guide.word_weights, default=float))
        corpora.rows().write_parquet(space.corpora)
    rows = pl.concat([pl.read_parquet(space.corpora), written_rows(EXAMPLES, "train")])
    if not space.words.exists():
        space.words.write_text(json.dumps(learn_words(rows, space.tokenizer), separators=(",", ":")))
    return rows


def mixed(rows: pl.DataFrame, shares: dict[str, float]) -> pl.DataFrame:
    by_corpus = {name: shares[max(filter(name.startswith, shares), key=len)] for name in rows["corpus"].unique()}
    return rows.with_columns(pl.col("repeats") * pl.col("corpus").replace_strict(by_corpus))


def train_encoder(space: Workspace, rows: pl.DataFrame) -> None:
    """A long pass over everything, then shorter ones in which the written examples and the hard corpora weigh more."""
    encoder = pretrained_encoder()
    for number, (rate, shares) in enumerate(PASSES):
        samples, checkpoint = space.sampler(rows, number).samples(mixed(rows, shares)), space.encoder_pass(number)
        train(encoder, samples, label_loss, checkpoint, rate=rate, embedding_rate=5e-4, **ENCODER_STEP)
    space.encoder_graph.write_bytes(export_encoder(encoder, [sample.sequence for sample in samples[-400:]]))


def train_screen(space: Workspace, rows: pl.DataFrame) -> None:
    weights = torch.load(space.encoder_pass(len(PASSES) - 1), weights_only=True)[1]
    screen, samples = Screen(weights["bert.embeddings.word_embeddings.weight"]), screen_samples(space, rows)
    train(
        screen, samples, label_loss, space.screen, rate=3e-3, embedding_rate=8e-3, batch_tokens=3000, batches_per_step=4
    )
    space.screen_graph.write_bytes(export_screen(screen, [sample.sequence for sample in samples[-5000:]]))


def bundle(data: Path, space: Workspace, rows: pl.DataFrame, output: Path) -> None:
    dev = calibration.dev_rows(data, EXAMPLES)
    careful, quick = (
        calibration.dev_logits(space, graph, dev["text"]) for graph in (space.encoder_graph, space.screen_graph)
    )
    blend = calibration.fit_blend(dev, careful, quick)
    logits = blend[0] * careful + blend[1] * quick[:, :-1] + blend[2]
    gate = calibration.fit_gate(logits, quick, SCREEN_LOSS)

    lexicon = space.lexicon()
    linear = {"names": train_names(data, lexicon)}
    scams = ScamTrainer(data, Reader(lexicon), LinkJudge(linear["names"], lexicon, allow=(), block=()))
    scam = scams.weights(dev, logits[:, LABELS.index("scam")], scams.word_model(rows, ("train",)))
    linear["scam_words"] = scams.word_model(rows, ("train", "dev"))

    files = {path.name: path.read_bytes() for path in (space.encoder_graph, space.screen_graph, space.words)}
    files |= {"tokenizer.json": space.tokenizer.to_str().encode()}
    files |= {f"{name}.npy": saved_weights(model) for name, model in linear.items()}
    scales = {name: {"scale": model.scale, "bias": model.bias} for name, model in linear.items()}
    thresholds = {"gate": gate, "mark": MARK}
    write_folder(output, files, labels=LABELS, thresholds=thresholds, blend=blend.tolist(), scam=scam, **scales)
    (output / "README.md").write_text(model_card(rows, dev, logits), encoding="utf-8")


def main(data: Path, work: Path, output: Path) -> None:
    """DATA holds the corpora, WORK keeps the run's files, and OUTPUT becomes the model folder."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    torch.manual_seed(0)
    space = Workspace(work)
    rows = labelled_rows(data, space)
    if not space.encoder_graph.exists():
        train_encoder(space, rows)
    if not space.screen_graph.exists():
        train_screen(space, rows)
    bundle(data, space, rows, output)


if __name__ == "__main__":
    typer.run(main)
