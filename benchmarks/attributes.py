"""How often the Perspective drop-in's attributes pass the thresholds that its clients use, on dev rows."""

from pathlib import Path

import numpy as np
import polars as pl
import typer
from report import header, row

from mannerly import Moderator
from mannerly.server.perspective.attributes import ATTRIBUTES

SHOWN = "TOXICITY", "SEVERE_TOXICITY"


def main(data: Path) -> None:
    """DATA holds the corpora."""

    def dev_rows(name: str) -> pl.DataFrame:
        return pl.read_parquet(data / f"{name}.parquet").filter(split="dev")

    jigsaw, moderator = dev_rows("toxicity/jigsaw_train"), Moderator()
    corpora = {
        "Jigsaw, severely toxic": jigsaw.filter(severe_toxic=1),
        "Jigsaw, identity hate": jigsaw.filter(identity_hate=1),
        "Jigsaw, threats": jigsaw.filter(threat=1),
        "Jigsaw, insults": jigsaw.filter(insult=1),
        "Jigsaw, no label": jigsaw.filter(any_label=0).head(2_000),
        "IRC, unlabelled": dev_rows("chat/irc"),
    }
    header("Share over 0.8, and over 0.9", "Rows", *(f"`{name}`" for name in SHOWN))
    for name, rows in corpora.items():
        verdicts = moderator.check_many(rows["text"])
        values = (np.array([ATTRIBUTES[attribute](verdict.scores) for verdict in verdicts]) for attribute in SHOWN)
        row(name, f"{len(rows):,}", *(f"{np.mean(each > 0.8):.1%}, {np.mean(each > 0.9):.1%}" for each in values))


if __name__ == "__main__":
    typer.run(main)
