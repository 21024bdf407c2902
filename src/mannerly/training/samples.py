"""Turns corpus rows into the varied token sequences that a model trains on."""

import random
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any, NamedTuple

import polars as pl
from tokenizers import Tokenizer

from mannerly.labels import LABELS
from mannerly.text.lexicon import Lexicon
from mannerly.text.reader import Reader
from mannerly.text.reading import Edit, Reading
from mannerly.text.windows import WINDOW
from mannerly.training.misspelling import misspellings

UNKNOWN = -1.0
_SHORT = 120
_LONGEST = 2500


class Sample(NamedTuple):
    tokens: list[int]
    targets: list[float]
    marks: list[float] | None
    weight: float

    @property
    def sequence(self) -> list[int]:
        """The tokens between BERT's opening and closing markers."""
        return [101, *self.tokens, 102]


class Sampler:
    def __init__(
        self, rows: pl.DataFrame, tokenizer: Tokenizer, lexicon: Lexicon, word_weights: Mapping[str, float], seed: int
    ) -> None:
        """The harmless ones among `rows` serve as padding around others."""
        self._tokenizer, self._lexicon = tokenizer, lexicon
        self._reader = Reader(lexicon)
        self._rng = random.Random(seed)
        self._suspicion = {
            index: max(word_weights.get(piece, 0), 0) ** 2 for piece, index in tokenizer.get_vocab().items()
        }
        plain = rows.filter(pl.col("toxic") < 0.02, pl.col("scam") == 0)
        padding = ("foreign", "foreign", "goemotions", "irc")
        self._fillers = [plain.filter(corpus=name)["text"].to_list() for name in padding]

    def samples(self, rows: pl.DataFrame) -> list[Sample]:
        """Each row about `repeats` times, with its copies spread over the run."""
        timed = []
        for row in rows.iter_rows(named=True):
            copies = int(row["repeats"] + self._rng.random())
            timed += [((copy + self._rng.random()) / copies, self._sample(row)) for copy in range(copies)]
        return [sample for _, sample in sorted(timed, key=lambda pair: pair[0]) if sample.tokens]

    def _sample(self, row: dict[str, Any]) -> Sample:
        typed = Reading(row["text"][:_LONGEST])
        if self._rng.random() < (0.2 if len(typed.text) < _SHORT and (row["toxic"] or 0) > 0.5 else 0.1):
            typed = typed.edited(misspellings(typed.text, self._lexicon.sensitive, self._rng))
        typed = typed.edited(self._surroundings(typed.text))
        read = self._reader.read(typed.text)
        encoding = self._tokenizer.encode(read.text, add_special_tokens=False)
        tokens, marks = encoding.ids, None
        if row["spans"] is not None:
            places = [typed.typed_span(*read.typed_span(*offsets)) for offsets in encoding.offsets]
            marks = [float(any(left < end and start < right for left, right in row["spans"])) for start, end in places]
        window = self._window(marks if marks and any(marks) else [self._suspicion[token] for token in tokens])
        targets = [UNKNOWN if row[label] is None else row[label] for label in LABELS]
        return Sample(tokens[window], targets, marks and marks[window], row["weight"])

    def _surroundings(self, text: str) -> Iterator[Edit]:
        """Harmless additions, so that neither a link, a mention, a number nor friendly padding decides a score."""
        luck = self._rng.random()
        if luck < 0.015:
            yield 0, 0, "@user "
        elif luck < 0.035:
            yield len(text), len(text), " https://example.com"
        elif luck < 0.05:  # Or SMS spam would teach that any long number is a scam.
            place = self._rng.choice([at for at, letter in enumerate(f"{text} ") if letter == " "])
            yield place, place, f" {self._rng.randrange(10 ** self._rng.randint(3, 11))}"
        elif luck < 0.13 and len(text) < _SHORT:
            filler = " ".join(
                self._rng.choices(self._rng.choice(self._fillers), k=self._rng.choice([1, 1, 1, 1, 2, 3]))
            )
            yield self._rng.choice([(0, 0, f"{filler} "), (len(text), len(text), f" {filler}")])

    def _window(self, suspicion: list[float]) -> slice:
        """The most suspicious part of a long text; often half a window, which costs half as much."""
        size = WINDOW if self._rng.random() < 0.35 else WINDOW // 2
        sums = [0.0, *accumulate(suspicion)]
        starts = [*range(0, len(suspicion) - size, 8), max(len(suspicion) - size, 0)]
        start = max(starts, key=lambda start: sums[min(start + size, len(suspicion))] - sums[start])
        return slice(start, start + size)
