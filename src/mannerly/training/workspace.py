"""The files that the steps of the recipe hand to each other."""

import json
from pathlib import Path

import polars as pl
from tokenizers import Tokenizer

from mannerly.text.lexicon import Lexicon
from mannerly.training.encoder import BASE
from mannerly.training.samples import Sampler


class Workspace:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self.corpora = folder / "corpora.parquet"
        self.word_weights = folder / "weights.json"
        self.words = folder / "words.json"
        self.teacher = folder / "teacher.jsonl"
        self.encoder_graph = folder / "encoder.onnx"
        self.distilled = folder / "distilled.npy"
        self.screen = folder / "screen.pt"
        self.screen_graph = folder / "screen.onnx"
        self.tokenizer = Tokenizer.from_pretrained(BASE)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()

    def encoder_pass(self, number: int) -> Path:
        return self._folder / f"encoder-{number}.pt"

    def lexicon(self) -> Lexicon:
        return Lexicon(**json.loads(self.words.read_bytes()))

    def sampler(self, rows: pl.DataFrame, seed: int) -> Sampler:
        return Sampler(rows, self.tokenizer, self.lexicon(), json.loads(self.word_weights.read_bytes()), seed)
