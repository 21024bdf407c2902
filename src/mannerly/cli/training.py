"""Commands that train. They need the `train` extra."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from mannerly.cli.options import Column
from mannerly.errors import FileError, MissingExtraError


def train_rewriter(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A post on each line, or a table.")],
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="A new folder for the rewriter.")],
    column: Column = None,
    samples: Annotated[int, typer.Option(min=200, help="Sentences drawn for each of the two stages.")] = 16_000,
    back_transfer: Annotated[bool, typer.Option(help="Also learn the way back, which keeps more meaning.")] = True,
) -> None:
    """Train a rewriter on a community's own posts, with no paired examples."""
    from mannerly.batch.inputs import texts_in  # noqa: PLC0415 - keeps `check` quick to start

    with training_extra():
        from mannerly.training.posts import sorted_sentences, train_unpaired  # noqa: PLC0415

    if output.exists() and any(output.iterdir()):
        raise FileError(f"The folder {output} is not empty. Name a new one.")
    piles = sorted_sentences(texts_in(file, column))
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        train_unpaired(piles, Path(work), output, samples=samples, back_transfer=back_transfer)
    print(f'Try it: mannerly rewrite --rewriter {output} "your text"')


@contextmanager
def training_extra() -> Iterator[None]:
    """Around the imports. Progress goes to standard error."""
    logging.basicConfig(level=logging.ERROR, format="%(message)s")
    logging.getLogger("mannerly").setLevel(logging.INFO)
    try:
        yield
    except ImportError as error:
        raise MissingExtraError("train") from error
