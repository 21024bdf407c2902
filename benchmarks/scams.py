"""Scam detection on the test splits, through the public API, beside Axobot's method."""

import io
import random
import textwrap
import time
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
import typer
from PIL import Image, ImageDraw, ImageFont
from polars import col
from report import header, row, test_rows

from mannerly import Moderator, Policy
from mannerly.links.parsing import find_links
from mannerly.text.characters import plain_character
from mannerly.training.bayes_forest import BayesForest

moderator = Moderator()
FLAG_FROM = Policy().flag_from["scam"]


def scam_scores(texts: list[str] | pl.Series) -> np.ndarray:
    return np.array([verdict.scores["scam"] for verdict in moderator.check_many(texts)])


def caught(scores: np.ndarray, scam: np.ndarray, false_alarms: float) -> str:
    """Recall at the lowest threshold that keeps within the rate of false alarms."""
    honest = np.sort(scores[~scam])[::-1]
    return f"{(scores[scam] > honest[int(false_alarms * len(honest))]).mean():.1%}"


def link_score(text: str) -> float:
    return max(scam_scores([text[link.start : link.end] for link in find_links(text)]), default=0.0)


def screenshot(text: str, rng: random.Random) -> bytes:
    """A chat message as a picture that has been rescaled and recompressed on its way."""
    text = "".join(map(plain_character, text)).encode("ascii", "ignore").decode()  # The font has no other glyphs.
    lines = ["member  Today at 4:12 PM", *(line for part in text.splitlines() for line in textwrap.wrap(part, 60))]
    paper, ink = rng.choice([("#313338", "#dbdee1"), ("#ffffff", "#313338")])
    image = Image.new("RGB", (900, 50 + 32 * len(lines)), paper)
    ImageDraw.Draw(image).multiline_text((40, 20), "\n".join(lines), ink, ImageFont.load_default(24), spacing=8)
    scale = rng.uniform(0.55, 1.2)
    image.resize((int(image.width * scale), int(image.height * scale))).save(
        file := io.BytesIO(), "JPEG", quality=rng.randint(40, 80)
    )
    return file.getvalue()


def main(data: Path) -> None:
    """DATA holds the corpora."""
    discord = pl.read_parquet(data / "scam/messages.parquet").filter(col("source").str.starts_with("discord"))
    train, test = discord.filter(split="train"), discord.filter(split="test")
    forest = BayesForest(link_score).fit(train["text"].to_list(), train["scam"].to_list())
    scam = test["scam"].to_numpy() == 1
    both = (scam_scores(test["text"]), FLAG_FROM), (forest.certainty(test["text"].to_list()), 0.5)
    header("Discord test set", "Mannerly", "Axobot's method")
    for rate in (0.0025, 0.005):
        row(f"Scams caught at {rate:.2%} false alarms", *(caught(scores, scam, rate) for scores, _ in both))
    row("Scams caught by default", *(f"{(scores[scam] >= least).mean():.1%}" for scores, least in both))
    row("False alarms by default", *(f"{(scores[~scam] >= least).mean():.2%}" for scores, least in both))

    header("Measure", "Mannerly")
    names = test_rows(data, "scam/domains")
    scores, phishing = scam_scores("https://" + names["domain"]), names["malicious"].to_numpy() == 1
    for rate in (0.01, 0.001):
        row(f"Phishing names of 2024 caught at {rate:.1%} false alarms", caught(scores, phishing, rate))
    by_default = (scores[phishing] >= FLAG_FROM).mean(), (scores[~phishing] >= FLAG_FROM).mean()
    row("The same by default; false alarms", "{:.1%}; {:.2%}".format(*by_default))
    linked = test_rows(data, "chat/irc").filter(col("text").str.contains(r"https?://|www\."))["text"]
    row("IRC lines with a link, flagged as scams", f"{(scam_scores(linked) >= FLAG_FROM).sum()} of {len(linked)}")

    rng, times = random.Random(0), []
    honest = test.filter(scam=0)["text"].sample(60, seed=0)
    for name, texts in (("Scam", test.filter(scam=1)["text"]), ("Honest", honest)):
        flagged = []
        for text in texts:
            picture, started = screenshot(text, rng), time.perf_counter()
            flagged.append(moderator.check("", [picture]).scores["scam"] >= FLAG_FROM)
            times.append(time.perf_counter() - started)
        row(f"{name} messages as screenshots, flagged", f"{sum(flagged)} of {len(flagged)} ({np.mean(flagged):.1%})")
    row("Time for a picture, median", f"{median(times):.2f} s")


if __name__ == "__main__":
    typer.run(main)
