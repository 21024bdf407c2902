"""What is timed: distinct test rows, in an order of which every beginning is a fair sample."""

import random
from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import polars as pl
from polars import col
from report import test_rows

from mannerly import Moderator
from mannerly.verdict import Verdict

_GOLDEN = 0.618034
_PICTURES = 90
"""The bot lets 100 wait."""


class Feature(StrEnum):
    TOXICITY = "Toxicity"
    SCAMS = "Scams"
    PICTURES = "Pictures"
    REWRITING = "Rewriting"


class Workload(NamedTuple):
    feature: Feature
    name: str
    warm_up: list
    items: list
    """Texts, or pictures as bytes. None of them is in the warm-up."""


Timer = Callable[[Workload, float], float]
"""Items a second, measured for about that many seconds."""


def spread(texts: Iterable[str]) -> list[str]:
    """A few long texts would sway a small random sample, so lengths come round evenly."""
    by_length = sorted(texts, key=lambda text: (len(text), text))
    return [by_length[rank] for rank in sorted(range(len(by_length)), key=lambda rank: (rank * _GOLDEN + 0.5) % 1)]


def _as_shown(texts: pl.Series) -> pl.Series:
    """The extension folds spaces and skips a text that has no letter, so all interfaces get them that way."""
    texts = texts.str.replace_all(r"[^\S\n]|\uFEFF", " ").str.strip_chars()
    texts = texts.str.replace_all(r"\s*\n\s*", "\n").str.replace_all(" +", " ")
    return texts.filter(texts.str.contains("[A-Za-z]"))


def _is_rewritten(verdict: Verdict) -> bool:
    """By the bot and the extension."""
    return verdict.flagged and all(finding.label != "scam" for finding in verdict.findings)


def workloads(data: Path) -> list[Workload]:
    from scams import screenshot

    seen = set()

    def workload(feature: Feature, name: str, warm_up: int, *columns: Iterable[str]) -> Workload:
        fresh = spread({*_as_shown(pl.concat(map(pl.Series, columns)))} - seen)
        seen.update(fresh)
        return Workload(feature, name, fresh[:warm_up], fresh[warm_up:])

    size, jigsaw = col("text").str.len_chars(), test_rows(data, "toxicity/jigsaw_test")
    posts = (
        rows.filter(size.is_between(1_000, 4_000)) for rows in (jigsaw, test_rows(data, "toxicity/openai_moderation"))
    )
    abusive = jigsaw.filter(size <= 200, toxic=1), test_rows(data, "toxicity/noisyhate")
    messages, names = test_rows(data, "scam/messages"), test_rows(data, "scam/domains").filter(malicious=0)["domain"]
    linked = zip(messages.filter(scam=0)["text"], names[::2], names[1::2], strict=False)
    rude = _as_shown(test_rows(data, "rewriting/paradetox")["toxic"])
    rude = rude.filter([*map(_is_rewritten, Moderator().check_many(rude))])

    chosen = [
        workload(Feature.TOXICITY, "short chat", 30, test_rows(data, "chat/irc")["text"]),
        workload(Feature.TOXICITY, "long posts", 2, *(rows["text"] for rows in posts)),
        workload(Feature.TOXICITY, "all abusive", 10, *(rows["text"] for rows in abusive)),
        workload(Feature.SCAMS, "link-heavy", 10, ["{} https://{}/ https://{}/".format(*parts) for parts in linked]),
        workload(Feature.SCAMS, "scam messages", 10, messages.filter(scam=1)["text"]),
    ]
    rng, shown = random.Random(0), messages.filter(size.is_between(40, 400), scam=0)["text"].unique()
    first, *pictures = (screenshot(text, rng) for text in spread(shown)[:_PICTURES])
    chosen.append(Workload(Feature.PICTURES, "screenshots", [first], [*dict.fromkeys(pictures)]))
    return [*chosen, workload(Feature.REWRITING, "flagged sentences", 3, rude)]
