"""`mannerly train`, from a file to a model folder."""

import hashlib
import logging
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from mannerly.errors import FileError, SettingsError
from mannerly.models.folder import MANIFEST, ModelFolder, write_folder
from mannerly.models.network import sigmoid
from mannerly.models.own import load_member, mean_logits
from mannerly.moderator import Moderator
from mannerly.settings import Settings
from mannerly.workbench.advice import compared, with_ordinary_talk
from mannerly.workbench.fitting import Fitter
from mannerly.workbench.linear import saved_array
from mannerly.workbench.measures import trials
from mannerly.workbench.plan import Plan, parted
from mannerly.workbench.pretrained import base_tokenizer
from mannerly.workbench.rows import Rows
from mannerly.workbench.source import Source, read_labelled
from mannerly.workbench.thresholds import calibration, suggested_presets

logger = logging.getLogger(__name__)

_WEAK = 0.7


def train_model(source: Source, plan: Plan, output: Path, settings: Settings) -> list[str]:
    """Returns what to tell the user."""
    if "translate" in plan.balance and not settings.llm():
        raise SettingsError("Back-translation needs an LLM. Set MANNERLY_LLM_URL and MANNERLY_LLM_MODEL.")
    replaced = _model_files(output)
    labelled = read_labelled(source)
    labelled.require_harmless()
    rows, current = labelled.rows, None
    if labelled.is_export:
        parted(rows, plan.seed)  # The cases must be enough by themselves.
        rows, current = with_ordinary_talk(rows, plan.seed), Moderator(model=settings.model)
    taught, held_out = parted(rows, plan.seed)
    if plan.has_networks:
        base_tokenizer(plan.base)
    plan = replace(plan, balance=plan.ways_to_balance(len(taught)))
    logger.info("Training on %s rows, with %s held out.", f"{len(taught):,}", f"{len(held_out):,}")

    place = output.resolve()
    work = place.with_name(f".{place.name}.training")
    run = work / _digest(repr((plan, rows.labels, rows.texts)).encode(), rows.targets.tobytes(), rows.splits.tobytes())
    if run.exists():
        logger.info("Going on from an interrupted run.")
    fitter = Fitter(plan, taught, held_out, settings.llm(), run)
    reading = {"labels": source.labels, "harmless": source.harmless, "merge": source.merge}
    lines = _write(run / "model", fitter, plan, taught, held_out, reading)

    better, advice = compared(current, Moderator(model=run / "model"), rows) if current else (True, [])
    if not better and settings.model and settings.model.resolve() == place:
        advice.append(f"{output} holds the model in use, so it is left as it was.")
    else:
        _install(run / "model", output, replaced)
        advice.append(f'Use it: mannerly check --model {output} "your text"' if better else f"It is saved in {output}.")
    shutil.rmtree(work)
    return lines + advice


def _write(path: Path, fitter: Fitter, plan: Plan, taught: Rows, held_out: Rows, reading: dict[str, Any]) -> list[str]:
    files: dict[str, bytes] = {}

    def kept(role: str, content: bytes) -> str:
        """Named by content, so that a new model's files can lie beside those of the old one."""
        files[name := f"{_digest(content)}-{role}"] = content
        return name

    members = [fitter.member(number) for number in range(len(plan.architectures))]
    logits = mean_logits([load_member(own) for _, own in members], fitter.held_out.texts)
    slopes, biases = calibration(held_out, logits)
    scores = sigmoid(slopes * logits + biases)
    entries = {
        "labels": held_out.labels,
        "members": [about | {"files": {role: kept(role, own[role]) for role in own}} for about, own in members],
        "cleaning": kept("cleaning.json", fitter.cleaning),
        "calibration": [slopes.tolist(), biases.tolist()],
        "presets": (presets := suggested_presets(held_out, scores)),
        "taught": kept("taught.npy", saved_array(np.unique(taught.keys))),
        "held_out": kept("held_out.npy", saved_array(np.unique(held_out.keys))),
        "reading": reading,
        "plan": asdict(plan),
    }
    write_folder(path, files, **entries)
    lines = [f"On {len(held_out):,} held-out rows:"]
    for label, trial in zip(held_out.labels, trials(held_out, scores), strict=True):
        levels = [f"{action} from {least:.3f}" for action, least in presets["balanced"][label].items() if least]
        doubt = "" if trial.auc >= _WEAK else "  (too weak to rely on: it needs more rows)"
        lines.append(f"  {label:<16} AUC {trial.auc:.4f}  {', '.join(levels) or 'never flags'}{doubt}")
    return [*lines, "These labels take the place of the bundled ones for abuse. Scams are judged as before."]


def _model_files(output: Path) -> Sequence[str]:
    """The files of the model that will be replaced."""
    if not output.exists() or not any(output.iterdir()):
        return []
    if (output / MANIFEST).exists() and "members" in (folder := ModelFolder(output)):
        return list(folder["files"])
    raise FileError(f"The folder {output} is not empty, and holds no model from `mannerly train`. Name another.")


def _install(new: Path, output: Path, replaced: Sequence[str]) -> None:
    """The old model stays whole until one rename puts the new manifest in place."""
    names = list(ModelFolder(new)["files"])
    if not replaced:
        if output.exists():
            output.resolve().rmdir()
        new.rename(output.resolve())
        return
    for name in [*names, MANIFEST]:
        (new / name).replace(output / name)
    for path in output.iterdir():
        if path.name in replaced and path.name not in names:
            path.unlink()


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:12]
