"""`mannerly scan`."""

# ruff: noqa: PLC0415 - `check` must stay quick to start

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mannerly.cli.options import Column, ModelFolder, Preset, RewriterFolder, Sheet
from mannerly.models.network import cores
from mannerly.settings import Settings, load_settings

if TYPE_CHECKING:
    from mannerly.batch.scanner import Scanner

_MOST_WORKERS = 16
"""By default. A container sees all its host's cores, whatever its share of them."""


def scan(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            exists=True, allow_dash=True, help="csv, tsv, jsonl, parquet, xlsx or txt, or folders; - reads lines."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Its extension picks the format. Else JSON Lines are printed.")
    ] = None,
    column: Column = None,
    kind: Annotated[str | None, typer.Option("--format", help="The input's format, if not its extension.")] = None,
    encoding: Annotated[str, typer.Option(help="The input's encoding.", show_default="UTF-8")] = "utf-8-sig",
    sheet: Sheet = None,
    rewrite: Annotated[bool, typer.Option("--rewrite", help="Add each row's polite version.")] = False,
    workers: Annotated[
        int | None,
        typer.Option(min=1, help="How many processes judge a large input.", show_default="one a core, to 16"),
    ] = None,
    ray: Annotated[bool, typer.Option("--ray", help="Run on a local Ray. The output is a folder of Parquet.")] = False,
    ray_address: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Run on this Ray cluster.")] = None,
    preset: Preset = None,
    model: ModelFolder = None,
    rewriter: RewriterFolder = None,
) -> None:
    """Judge every row of files or folders. A scan that was stopped resumes when run again."""
    from mannerly.batch.inputs import Input, inputs_in
    from mannerly.batch.readers import STDIN
    from mannerly.batch.scan import scan_files
    from mannerly.cli.display import scan_progress, show_summary

    if not files and sys.stdin.isatty():
        raise typer.BadParameter("Name a file or a folder, or - to type lines.")
    scanner = _scanner(load_settings(preset=preset, model=model, rewriter=rewriter), rewrite)
    workers = workers or min(cores(), _MOST_WORKERS)
    inputs, skipped = inputs_in([Input(path, kind, column, encoding, sheet) for path in files or [STDIN]])
    with scan_progress(hidden=output is None and sys.stdout.isatty()) as advance:
        if ray or ray_address:
            from mannerly.batch.ray_scan import scan_on_ray

            summary = scan_on_ray(scanner, inputs, output, advance, workers, ray_address)
        else:
            summary = scan_files(scanner, inputs, output, advance, workers)
    show_summary(summary, len(inputs), skipped)


def _scanner(settings: Settings, rewrite: bool) -> "Scanner":
    """Only what judging needs goes to the workers, and not the bot's token or the store's key."""
    from mannerly.batch.scanner import Scanner

    model, rewriter = (path and path.absolute() for path in (settings.model, settings.rewriter))
    if not rewrite:
        return Scanner(settings.policy(), model)
    return Scanner(settings.policy(), model, rewrite, rewriter, settings.llm_maker())
