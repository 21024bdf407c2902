"""`mannerly explore`, `train` and `evaluate`."""

# ruff: noqa: PLC0415 - these need an extra, and `check` must stay quick to start

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from mannerly.cli.options import Column, Sheet
from mannerly.cli.training import training_extra
from mannerly.settings import load_settings

File = Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="csv, tsv, jsonl, parquet or xlsx.")]
Labels = Annotated[list[str] | None, typer.Option(metavar="A,B", help="The columns that hold the labels.")]
Harmless = Annotated[list[str] | None, typer.Option(metavar="A,B", help="The classes that must never be flagged.")]
Merge = Annotated[str | None, typer.Option(metavar="NAME", help="Join all harmful labels into one of this name.")]
Encoding = Annotated[str, typer.Option(help="The file's encoding.", show_default="UTF-8")]
Report = Annotated[Path | None, typer.Option("--output", "-o", dir_okay=False, help="The HTML report to write.")]
ShowSlurs = Annotated[bool, typer.Option("--show-slurs", help="Do not mask slurs and swearing.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the main figures as JSON.")]


def explore(
    file: File,
    output: Report = None,
    column: Column = None,
    labels: Labels = None,
    harmless: Harmless = None,
    merge: Merge = None,
    encoding: Encoding = "utf-8-sig",
    sheet: Sheet = None,
    show_slurs: ShowSlurs = False,
    as_json: AsJson = False,
) -> None:
    """Write a report on a labelled file."""
    with training_extra():
        from mannerly.workbench.explore import explore_file
        from mannerly.workbench.source import Source

    source = Source(file, column, _listed(labels), _listed(harmless), merge, encoding, sheet)
    output = output or Path(f"{file.stem}-explore.html")
    figures = explore_file(source, output, show_slurs=show_slurs)
    print(json.dumps(figures) if as_json else f"Wrote {output}")


def train(
    file: File,
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The model folder to write.")],
    arch: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B",
            help="tfidf, bayes-forest, convnet, textcnn, lstm, bilstm, gru or encoder. Several are averaged.",
            show_default="encoder",
        ),
    ] = None,
    column: Column = None,
    labels: Labels = None,
    harmless: Harmless = None,
    merge: Merge = None,
    encoding: Encoding = "utf-8-sig",
    sheet: Sheet = None,
    clean: Annotated[bool, typer.Option("--clean", help="Lower-case lemmas, with no symbols or stop words.")] = False,
    spell: Annotated[bool, typer.Option("--spell", help="Clean, and correct the spelling too.")] = False,
    balance: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B",
            help="none, weights, oversample, undersample, cluster-oversample, cluster-undersample, swap, delete, "
            "insert, synonym, misspell or translate.",
            show_default="cluster-oversample, or undersample for a network on a large file",
        ),
    ] = None,
    ratio: Annotated[
        float | None, typer.Option(min=0.001, max=1, help="Rare rows for each common one.", show_default="0.25")
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="The most passes that a network makes.")] = None,
    folds: Annotated[int | None, typer.Option(min=2, max=20, help="Cross-validate with this many folds.")] = None,
    search: Annotated[int, typer.Option(min=1, help="Try this many settings, scored by cross-validation.")] = 1,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    base: Annotated[str | None, typer.Option(help="A pretrained BERT: a folder, or a Hugging Face name.")] = None,
) -> None:
    """Train a model on a labelled file. The same command resumes an interrupted run."""
    with training_extra():
        from mannerly.workbench.plan import Plan
        from mannerly.workbench.run import train_model
        from mannerly.workbench.source import Source

    given: dict[str, Any] = {"architectures": _listed(arch), "balance": _listed(balance), "ratio": ratio, "base": base}
    given = {name: value for name, value in given.items() if value}
    plan = Plan(clean=clean, spell=spell, epochs=epochs, folds=folds, search=search, seed=seed, **given)
    source = Source(file, column, _listed(labels), _listed(harmless), merge, encoding, sheet)
    print(*train_model(source, plan, output, load_settings()), sep="\n")


def evaluate(
    models: Annotated[list[str], typer.Argument(metavar="DIR...", help="Model folders, or the word `bundled`.")],
    file: File,
    output: Report = None,
    column: Column = None,
    labels: Labels = None,
    harmless: Harmless = None,
    merge: Merge = None,
    encoding: Encoding = "utf-8-sig",
    sheet: Sheet = None,
    show_slurs: ShowSlurs = False,
    as_json: AsJson = False,
) -> None:
    """Measure models on a labelled file, side by side, and write a report."""
    with training_extra():
        from mannerly.workbench.evaluate import evaluate_models, summary
        from mannerly.workbench.source import Source

    source = Source(file, column, _listed(labels), _listed(harmless), merge, encoding, sheet)
    output = output or Path(f"{file.stem}-evaluate.html")
    figures = evaluate_models(models, source, output, show_slurs=show_slurs)
    print(json.dumps(figures) if as_json else "\n".join([*summary(figures), f"Wrote {output}"]))


def _listed(options: list[str] | None) -> tuple[str, ...]:
    return tuple(part.strip() for option in options or () for part in option.split(",") if part.strip())
