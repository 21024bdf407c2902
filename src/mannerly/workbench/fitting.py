"""Fits the members of a model, after any cross-validation and search."""

import json
import logging
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from mannerly.models.folder import MANIFEST, ModelFolder, write_folder
from mannerly.models.model import bundled_model
from mannerly.models.own import Files, load_cleaner, load_member
from mannerly.rewriting.llm import LLM
from mannerly.text.cleaning import plain_words
from mannerly.text.reader import Reader
from mannerly.workbench.architectures import ARCHITECTURES
from mannerly.workbench.augment import Variations
from mannerly.workbench.balance import balanced
from mannerly.workbench.lesson import Knobs, Lesson
from mannerly.workbench.measures import mean_auc
from mannerly.workbench.plan import Plan, require_both_kinds
from mannerly.workbench.rows import Rows

logger = logging.getLogger(__name__)

_SEARCH_FOLDS = 3


class Fitter:
    """Whatever is finished stays in `work`, so a second run goes on where the first stopped."""

    def __init__(self, plan: Plan, taught: Rows, held_out: Rows, llm: LLM | None, work: Path) -> None:
        self._plan, self._taught, self._llm, self._work = plan, taught, llm, work
        self._fold_count = plan.folds or (_SEARCH_FOLDS if plan.search > 1 else 0)
        self._folds = taught.folds(self._fold_count, plan.seed) if self._fold_count else np.zeros(len(taught))
        for fold in range(self._fold_count):
            require_both_kinds(taught[self._folds != fold], 1, f"outside fold {fold + 1}")
        spelling = _spelling(taught) if plan.spell else None
        self.cleaning = json.dumps({"classic": plan.clean or plan.spell, "spelling": spelling}).encode()
        reader, clean = Reader(bundled_model().lexicon), load_cleaner(self.cleaning)
        self._prepare = cache(lambda text: clean(reader.read(text).text))
        self._lesson = cache(self._lesson_without)
        self.held_out = self.prepared(held_out)

    def prepared(self, rows: Rows) -> Rows:
        """As the model will see them when it is served."""
        return replace(rows, texts=[*map(self._prepare, rows.texts)])

    def member(self, number: int) -> tuple[dict[str, Any], Files]:
        """Its description and its files."""
        name = self._plan.architectures[number]
        candidates = self._candidates(name)
        about: dict[str, Any] = {"architecture": name, "knobs": candidates[0]}
        if self._fold_count:
            aucs = [self._cross_validated(number, tried, knobs) for tried, knobs in enumerate(candidates)]
            about |= {"knobs": candidates[int(np.argmax(aucs))], "cross_validated_auc": max(aucs)}
        logger.info("Training %s (%s)", name, _described(about["knobs"]))
        return about, self._fit(number, about["knobs"], None, f"{number}")

    def _candidates(self, name: str) -> list[Knobs]:
        """The defaults, then others at random."""
        choices = ARCHITECTURES[name].choices
        usual = {knob: values[0] for knob, values in choices.items()}
        others = [knobs for knobs in ParameterGrid(dict(choices)) if knobs != usual]
        chosen = np.random.default_rng(self._plan.seed).permutation(len(others))[: self._plan.search - 1]
        return [usual, *(others[place] for place in chosen)]

    def _cross_validated(self, number: int, tried: int, knobs: Knobs) -> float:
        aucs = []
        for fold in range(self._fold_count):
            member = load_member(self._fit(number, knobs, fold, f"{number}-{tried}-{fold}"))
            rows = self.prepared(self._taught[self._folds == fold])
            aucs.append(mean_auc(rows, member.logits(rows.texts)))
        name, spread = self._plan.architectures[number], f"{np.mean(aucs):.4f} ± {np.std(aucs):.4f}"
        logger.info("%s (%s): AUC %s over %d folds", name, _described(knobs), spread, len(aucs))
        return float(np.mean(aucs))

    def _fit(self, number: int, knobs: Knobs, fold: int | None, step: str) -> Files:
        work, done = self._work / step, self._work / f"{step}.done"
        if (done / MANIFEST).exists():
            folder = ModelFolder(done)
            return {name: folder.read(name) for name in folder["files"]}
        lesson = replace(self._lesson(fold), seed=self._plan.seed + number)
        work.mkdir(parents=True, exist_ok=True)
        files = ARCHITECTURES[self._plan.architectures[number]].fit(lesson, knobs, work)
        for checkpoint in work.iterdir():
            checkpoint.unlink()
        write_folder(work, dict(files))
        work.rename(done)
        return files

    def _lesson_without(self, fold: int | None) -> Lesson:
        plan, rows = self._plan, self._taught if fold is None else self._taught[self._folds != fold]
        variations = Variations(plan.base, self._llm, plan.seed)
        rows, weights, repeats = balanced(rows, plan.balance, plan.ratio, variations, plan.seed)
        return Lesson(self.prepared(rows), weights, repeats, self.held_out, plan.seed, plan.base, plan.epochs)


def _described(knobs: Knobs) -> str:
    return ", ".join(f"{knob} {value:g}" for knob, value in sorted(knobs.items()))


def _spelling(rows: Rows) -> dict[str, list[str]]:
    """Words that the harmful rows keep using are the community's own, and no typos."""
    lexicon = bundled_model().lexicon
    used = Counter(word for text in rows[rows.harmful == 1].texts for word in set(plain_words(text)))
    return {"abusive": sorted(lexicon.sensitive), "known": sorted(word for word, count in used.items() if count > 1)}
