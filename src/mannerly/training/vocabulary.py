"""Learns the lexicon: which words are ordinary, and which are worth disguising."""

import polars as pl
from polars import col
from tokenizers import Tokenizer

from mannerly.text.groups import GROUP_WORDS


def learn_words(rows: pl.DataFrame, tokenizer: Tokenizer) -> dict[str, list[str]]:
    toxic = col("toxic").fill_null(0) > 0.5
    counts = (
        rows.select(word=col("text").str.to_lowercase().str.extract_all(r"\w+").list.unique(), toxic=toxic)
        .explode("word")
        .filter(col("word").str.contains("^([a-z]{2,20}|[aiu])$"))
        .group_by("word")
        .agg(toxic=col("toxic").sum(), harmless=(~col("toxic")).sum())
    )
    stretched = col("word").str.contains_any([letter * 3 for letter in "abcdefghijklmnopqrstuvwxyz"])
    counts = counts.filter(~stretched | (col("word").str.len_chars() == 3))
    sensitive = counts.filter(
        ((col("toxic") >= 15) & (col("toxic") > 0.8 * col("harmless")) & (col("word").str.len_chars() > 2))
        | col("word").is_in(GROUP_WORDS)
    )
    pieces = [piece for piece in tokenizer.get_vocab() if piece.isascii() and piece.isalpha() and len(piece) > 1]
    ordinary = counts.filter((col("harmless") >= 5) | col("word").is_in(pieces))
    return {
        "ordinary": ordinary.sort("harmless", "word", descending=[True, False])["word"].to_list(),
        "sensitive": sensitive.sort("toxic", "word", descending=[True, False])["word"].to_list(),
    }
