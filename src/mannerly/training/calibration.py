"""Fits what joins the networks, on dev rows only: the blend and the gate."""

from pathlib import Path

import numpy as np
import polars as pl
from polars import col, lit
from sklearn.linear_model import LogisticRegression

from mannerly.labels import JIGSAW, LABELS
from mannerly.models.network import Floats, Network, sigmoid
from mannerly.models.wording import doubt
from mannerly.policy.policy import Policy
from mannerly.text.reader import Reader
from mannerly.text.windows import windows
from mannerly.training.corpora import load
from mannerly.training.examples import written_rows
from mannerly.training.workspace import Workspace
from mannerly.verdict import Action


def dev_rows(data: Path, examples: Path) -> pl.DataFrame:
    """Each corpus with the labels that people gave it; the others are null."""
    jigsaw_abuse = pl.max_horizontal("insult", "threat", "identity_hate")
    hate = {"identity_hate": col("hateful")}
    labelled: dict[str, dict[str, pl.Expr]] = {
        "toxicity/jigsaw_train": {label: col(label) for label in JIGSAW} | {"abuse": jigsaw_abuse},
        "toxicity/dynahate": hate,
        "toxicity/hatemoji_build": hate,
        "toxicity/measuring_hate_speech": hate,
        "toxicity/olid": {"toxic": col("offensive") == "OFF"},
        "toxicity/conda_dota2": {"toxic": col("intent") == "E"},
        "toxicity/convabuse": {"toxic": col("abusive"), "abuse": col("abusive")},
        "chat/irc": {},
        "chat/goemotions": {},
        "scam/messages": {"scam": col("scam")},
    }
    frames = [load(data, name, "dev").select("text", corpus=lit(name), **labels) for name, labels in labelled.items()]
    frames[-1] = frames[-1].filter(~load(data, "scam/messages", "dev")["source"].is_in(["youtube", "x_model_labelled"]))
    written = written_rows(examples, "dev").select("text", "corpus", *(col(label).round() for label in LABELS))
    return pl.concat([*frames, written], how="diagonal_relaxed")


def dev_logits(space: Workspace, graph: Path, texts: pl.Series) -> Floats:
    reader, network = Reader(space.lexicon()), Network(graph.read_bytes(), 384)
    read = [reader.read(text).text for text in texts]
    return network.highest([windows(encoding.ids) for encoding in space.tokenizer.encode_batch_fast(read)])


def fit_blend(rows: pl.DataFrame, careful: Floats, quick: Floats) -> Floats:
    """For each label: the weight of the encoder's logit, that of the screen's, and a bias."""
    blend = []
    for index, label in enumerate(LABELS):
        known = rows[label].is_not_null().to_numpy()
        logits = np.column_stack([careful[known, index], quick[known, index]])
        model = LogisticRegression().fit(logits, rows[label].drop_nulls().to_numpy() > 0.5)
        blend.append([*model.coef_[0], model.intercept_[0]])
    return np.array(blend, np.float32).T


def fit_gate(logits: Floats, quick: Floats, loss: float) -> float:
    """The gate that loses `loss` of the encoder's flags."""
    policy = Policy()
    flagged = [policy.action(dict(zip(LABELS, scores, strict=True))) != Action.ALLOW for scores in sigmoid(logits)]
    return float(np.quantile(doubt(quick)[flagged], loss))
