"""Rewriting on ParaDetox's test rows, through the public API."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Annotated

import typer
from peers import Detoxify
from report import header, row, test_rows
from sacrebleu import corpus_bleu

from mannerly import Moderator

TIMED = 100


def seconds(call: Callable[[str], object], text: str) -> float:
    started = time.perf_counter()
    call(text)
    return time.perf_counter() - started


def main(
    data: Path, rewriters: Annotated[list[Path] | None, typer.Argument()] = None, sheet: Path | None = None
) -> None:
    """DATA holds the corpora. REWRITERS are measured beside the bundled one. SHEET gets 100 outputs to read."""
    rows, detoxify = test_rows(data, "rewriting/paradetox"), Detoxify()
    sources, references = rows["toxic"].to_list(), rows["neutral"].to_list()

    def measure(name: str, outputs: list[str | None]) -> None:
        texts = [source if output is None else output for source, output in zip(sources, outputs, strict=True)]
        bleu = corpus_bleu(texts, [references], lowercase=True, force=True).score
        clean = (detoxify(texts)[:, 0] < 0.5).mean()
        row(name, f"{bleu:.1f}", f"{clean:.1%}", f"{outputs.count(None) / len(outputs):.1%}")

    header("System", "BLEU", "Clean", "None")
    measure("The source, copied", sources)
    for folder in [None, *(rewriters or [])]:
        measure(folder.name if folder else "Bundled", [*map(Moderator(rewriter=folder).rewrite, sources)])

    rewrite = Moderator().rewrite
    if sheet:
        sample = rows["toxic"].sample(100, seed=2)
        sheet.write_text("".join(f"{text} => {rewrite(text)}\n" for text in sample), encoding="utf-8")
    times = [(seconds(rewrite, text), seconds(lambda text: detoxify([text]), text)) for text in sources[:TIMED]]
    ours, theirs = map(median, zip(*times, strict=True))
    header("Median time for a sentence", "Rewrite", "One Detoxify check", "Ratio")
    row("", f"{ours * 1000:.0f} ms", f"{theirs * 1000:.0f} ms", f"{ours / theirs:.2f}")


if __name__ == "__main__":
    typer.run(main)
