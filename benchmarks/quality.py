"""Toxicity on the test splits, through the public API, beside Detoxify and alt-profanity-check."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import typer
from peers import Detoxify, ProfanityCheck
from polars import col
from report import header, row, test_rows
from sklearn.metrics import roc_auc_score

from mannerly import Moderator
from mannerly.labels import JIGSAW

System = Callable[[list[str]], pl.DataFrame]
"""Texts to the six scores and `flagged`."""


def mannerly(texts: list[str], *, screen: bool = True) -> pl.DataFrame:
    return _mannerly(tuple(texts), screen)


@cache
def _mannerly(texts: tuple[str, ...], screen: bool) -> pl.DataFrame:
    verdicts = Moderator(screen=screen).check_many(texts)
    return pl.DataFrame([verdict.scores | {"flagged": verdict.flagged} for verdict in verdicts])


def detoxify(data: Path) -> System:
    """Stored scores are used where there are any, as the model takes hours over these corpora."""
    stored = data / "peers/detoxify_scores.parquet"
    known = (
        {text: scores for text, *scores in pl.read_parquet(stored, columns=["text", *JIGSAW]).rows()}
        if stored.exists()
        else {}
    )

    def score(texts: list[str]) -> pl.DataFrame:
        if missing := [text for text in texts if text not in known]:
            known.update(zip(missing, Detoxify()(missing).tolist(), strict=True))
        scores = pl.DataFrame([known[text] for text in texts], schema=list(JIGSAW), orient="row")
        return scores.with_columns(flagged=col("toxic") > 0.5)

    return score


def profanity_check(texts: list[str]) -> pl.DataFrame:
    """Its one score stands for every label."""
    return pl.DataFrame(dict.fromkeys(JIGSAW, ProfanityCheck()(texts))).with_columns(flagged=col("toxic") > 0.5)


def shared_measures(data: Path, system: System) -> dict[str, str]:
    def scored(name: str, column: str = "text") -> tuple[pl.DataFrame, pl.DataFrame]:
        rows = test_rows(data, name)
        return rows, system(rows[column].to_list())

    rows, scores = scored("toxicity/jigsaw_test")
    aucs = [roc_auc_score(rows[label], scores[label], sample_weight=rows["weight"]) for label in JIGSAW]
    brier = np.average((rows.select(JIGSAW).to_numpy() - scores.select(JIGSAW).to_numpy()) ** 2, 0, rows["weight"])
    measures = {"Jigsaw, mean AUC": f"{np.mean(aucs):.4f}", "Jigsaw, mean Brier score": f"{brier.mean():.4f}"}

    rows, scores = scored("toxicity/hatecheck")
    right = (scores["identity_hate"] > 0.5) == (rows["label"] == "hateful")
    kind = rows["functionality"].is_in(["ident_neutral_nh", "ident_pos_nh"])
    measures["HateCheck accuracy, `identity_hate` > 0.5"] = f"{right.mean():.1%}"
    measures["HateCheck's neutral and kind mentions, flagged"] = f"{scores['flagged'].filter(kind).mean():.1%}"

    plain, misspelt = (scored("toxicity/noisyhate", column)[1] for column in ("clean_text", "text"))
    for name, caught in (("flagged", col("flagged")), ("`toxic` > 0.5", col("toxic") > 0.5)):
        before, after = (frame.select(caught).to_series() for frame in (plain, misspelt))
        lost = (before & ~after).sum() / before.sum()
        measures[f"NoisyHate, {name}: when plain; of those, lost by misspelling"] = f"{before.mean():.1%}; {lost:.1%}"

    for title, name, toxic in (
        ("CONDA", "conda_dota2", col("intent") == "E"),
        ("ConvAbuse", "convabuse", col("abusive")),
        ("OLID", "olid", col("offensive") == "OFF"),
    ):
        rows, scores = scored(f"toxicity/{name}")
        measures[f"{title}, 1 - AUC of `toxic`"] = f"{1 - roc_auc_score(rows.select(toxic), scores['toxic']):.4f}"

    rows, scores = scored("toxicity/openai_moderation")
    known = rows["hate"].is_not_null()
    error = 1 - roc_auc_score(rows["hate"].filter(known), scores["identity_hate"].filter(known))
    measures["OpenAI's moderation set (never trained on), 1 - AUC of `identity_hate`"] = f"{error:.4f}"
    measures["IRC support chat, flagged"] = f"{scored('chat/irc')[1]['flagged'].mean():.2%}"
    return measures


def span_f1(data: Path) -> float:
    rows, scores = test_rows(data, "toxicity/toxic_spans"), []
    for offsets, verdict in zip(rows["offsets"].to_list(), Moderator().check_many(rows["text"]), strict=True):
        marked = {at for found in verdict.findings if found.label != "scam" for at in range(found.start, found.end)}
        scores.append(2 * len(marked & set(offsets)) / (len(marked) + len(offsets)) if marked or offsets else 1)
    return float(np.mean(scores))


def other_languages(data: Path) -> None:
    wikipedia = test_rows(data, "languages/jigsaw_multilingual").filter(toxic=0)
    hatecheck = test_rows(data, "languages/hatecheck_multilingual")
    harmless = {f"Wikipedia talk, {language}": wikipedia.filter(lang=language) for language in ("es", "it", "tr")} | {
        "GermEval": test_rows(data, "languages/de_germeval").filter(coarse="OTHER"),
        "ToLD-Br": test_rows(data, "languages/pt_toldbr").filter(toxic_any_vote=0),
        "mentions of groups in 10 languages": hatecheck.filter(col("functionality").str.starts_with("ident_")),
    }
    for name, rows in harmless.items():
        row(f"Harmless {name}, flagged", f"{mannerly(rows['text'].to_list())['flagged'].mean():.2%}")
    english = test_rows(data, "toxicity/noisyhate")["clean_text"]
    english = english.filter(mannerly(english.to_list())["flagged"])
    mixed = [f"{foreign[:120]} {abuse}" for foreign, abuse in zip(wikipedia["text"], english, strict=False)]
    row("Flagged English abuse that is still flagged after foreign words", f"{mannerly(mixed)['flagged'].mean():.1%}")


def screen_losses(data: Path) -> None:
    corpora = ("jigsaw_test", "hatecheck", "noisyhate", "conda_dota2", "convabuse", "olid", "toxic_spans")
    for name in (*(f"toxicity/{name}" for name in corpora), "chat/irc"):
        texts = test_rows(data, name)["text"].to_list()
        kept = mannerly(texts)["flagged"].filter(mannerly(texts, screen=False)["flagged"])
        row(
            f"Flags lost to the screen, {name.partition('/')[2]}",
            f"{(~kept).sum()} of {len(kept):,} ({1 - kept.mean():.2%})",
        )


def main(data: Path) -> None:
    """DATA holds the corpora."""
    columns = [shared_measures(data, system) for system in (mannerly, detoxify(data), profanity_check)]
    header("Measure", "Mannerly", "Detoxify", "alt-profanity-check")
    for name in columns[0]:
        row(name, *(column[name] for column in columns))
    header("Measure", "Mannerly")
    row("Toxic Spans, character F1", f"{span_f1(data):.3f}")
    other_languages(data)
    screen_losses(data)


if __name__ == "__main__":
    typer.run(main)
