"""What the benchmarks share: test rows in, Markdown out."""

from pathlib import Path

import polars as pl


def test_rows(data: Path, name: str) -> pl.DataFrame:
    return pl.read_parquet(data / f"{name}.parquet").filter(split="test")


def header(*names: str) -> None:
    print()
    row(*names)
    row("---", *["--:"] * (len(names) - 1))


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
