"""Each way to balance, with `tfidf` on Jigsaw's `threat`, cross-validated on training rows."""

import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import typer
from report import header, row

from mannerly.models.model import bundled_model
from mannerly.models.own import load_member
from mannerly.rewriting.llm import LLM
from mannerly.settings import load_settings
from mannerly.text.reader import Reader
from mannerly.workbench.architectures import ARCHITECTURES
from mannerly.workbench.augment import Variations
from mannerly.workbench.balance import METHODS, balanced
from mannerly.workbench.lesson import Lesson
from mannerly.workbench.measures import trials
from mannerly.workbench.plan import Plan
from mannerly.workbench.rows import Rows
from mannerly.workbench.source import Source, read_labelled

OTHERS, FOLDS = 10_000, 3


class Frugal(Variations):
    """Translates each of the first `most` threats once, for all the folds, since an LLM is slow."""

    def __init__(self, llm: LLM | None, most: int) -> None:
        super().__init__(Plan.base, llm, 0)
        self.most, self.translated = most, {}

    def translate(self, text: str) -> str:
        if text not in self.translated and len(self.translated) < self.most:
            self.translated[text] = super().translate(text)
        return self.translated.get(text, text)


def sample(data: Path) -> Rows:
    """All the threats and some other rows, which are weighted to stand for the rest."""
    rows = read_labelled(Source(data / "toxicity/jigsaw_train.parquet", labels=["threat"])).rows
    threats, others = (np.flatnonzero(rows.harmful == side) for side in (1, 0))
    rows = rows[np.append(threats, np.random.default_rng(0).choice(others, OTHERS, replace=False))]
    return replace(rows, weights=np.where(rows.harmful == 1, 1, len(others) / OTHERS))


def main(data: Path, methods: list[str] = typer.Argument(None), translated: int = 376) -> None:  # noqa: B008
    """Back-translation is measured only if an LLM is configured."""
    rows, llm, reader = sample(data), load_settings().llm(), Reader(bundled_model().lexicon)
    read = cache(lambda text: reader.read(text).text)
    folds, tfidf, variations = rows.folds(FOLDS, 0), ARCHITECTURES["tfidf"], Frugal(llm, translated)
    knobs = {knob: values[0] for knob, values in tfidf.choices.items()}
    header("Method", "Average precision", "AUC", "Recall at 0.1% false alarms", "CPU seconds")
    for method in methods or [method for method in METHODS if llm or method != "translate"]:
        results, started = [], time.process_time()
        for fold in range(FOLDS):
            held = rows[folds == fold]
            taught, weights, repeats = balanced(rows[folds != fold], method.split(","), Plan.ratio, variations, 0)
            lesson = Lesson(replace(taught, texts=[*map(read, taught.texts)]), weights, repeats, held, 0, "", None)
            [trial] = trials(held, load_member(tfidf.fit(lesson, knobs, Path())).logits([*map(read, held.texts)]))
            results.append([trial.average_precision, trial.auc, trial.recall_at(0.001)])
        precision, auc, recall = np.mean(results, axis=0)
        row(f"`{method}`", f"{precision:.3f}", f"{auc:.4f}", f"{recall:.1%}", f"{time.process_time() - started:.0f}")
    if pairs := variations.translated.items():
        print(f"\nOf {len(pairs)} threats, {sum(text != back for text, back in pairs)} gave a usable translation.")


if __name__ == "__main__":
    typer.run(main)
