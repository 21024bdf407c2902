"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Preset = Annotated[str | None, typer.Option(help="lenient, balanced (the default) or strict.")]
ModelFolder = Annotated[Path | None, typer.Option(metavar="DIR", help="A model folder to use, not the bundled one.")]
RewriterFolder = Annotated[Path | None, typer.Option(metavar="DIR", help="A rewriter to use, not the bundled one.")]
Column = Annotated[str | None, typer.Option(help="The column that holds the text.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet of an xlsx file.")]
