"""The speller beside a plain edit-distance corrector, on the unknown words of real comments."""

import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from string import ascii_lowercase

import polars as pl
import typer
from report import header, row, test_rows

from mannerly.models.model import bundled_model
from mannerly.text.cleaning import plain_words
from mannerly.text.spelling import Speller, word_counts

WORDS = 300
COUNTS = word_counts()


def edits(word: str) -> Iterator[str]:
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]


def plain_correct(word: str) -> str:
    """The commonest word that is one edit away, or else two."""
    if word in COUNTS:
        return word
    near = set(edits(word))
    found = near & COUNTS.keys() or {far for each in near for far in edits(each) if far in COUNTS}
    return max(found, key=COUNTS.get, default=word)


def rate_and_changes(correct: Callable[[str], str], words: list[str]) -> tuple[str, str]:
    started = time.process_time()
    changed = sum(correct(word) != word for word in words)
    return f"{len(words) / (time.process_time() - started):,.0f}", f"{changed / len(words):.0%}"


def main(data: Path) -> None:
    abusive = bundled_model().lexicon.sensitive
    used = {word for text in test_rows(data, "toxicity/jigsaw_test")["text"] for word in plain_words(text)}
    unknown = sorted(word for word in used - COUNTS.keys() - abusive if word.isascii() and 5 <= len(word) <= 12)
    words = random.Random(0).sample(unknown, WORDS)
    surge, ldnoobw = (pl.read_parquet(data / f"words/profanity_{name}.parquet") for name in ("surge", "ldnoobw"))
    listed = pl.concat([surge["text"], ldnoobw.filter(lang="en")["text"]])
    rude = {word for word in listed.str.to_lowercase() if word.isascii() and word.isalpha()}
    still_rude = abusive | rude
    header("Corrector", "Words a second", "Unknown words changed", f"Of {len(rude):,} rude spellings, made harmless")
    for name, correct in {"Mannerly": Speller(abusive, ()).correct, "Plain": plain_correct}.items():
        lost = sum(correct(word) not in still_rude for word in rude)
        row(name, *rate_and_changes(correct, words), f"{lost}")


if __name__ == "__main__":
    typer.run(main)
