"""The commands and their options."""

import io
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from mannerly.attachments import picture_hash
from mannerly.cli import bot, server, training, workbench
from mannerly.cli.options import ModelFolder, Preset, RewriterFolder
from mannerly.cli.scan import scan
from mannerly.errors import FileError, MannerlyError, PictureError
from mannerly.settings import load_settings
from mannerly.verdict import Action

app = typer.Typer(
    help="Spot abuse and scams in messages, offline.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # Some versions print local variables, and with them texts and tokens.
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version  # noqa: PLC0415 - slow to import

        print(f"mannerly {version('mannerly')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command()
def check(
    text: Annotated[str | None, typer.Argument(help="The message.")] = None,
    image: Annotated[
        list[Path] | None, typer.Option(exists=True, dir_okay=False, help="A picture sent with it. May be repeated.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as JSON.")] = False,
    fail_on: Annotated[
        Action | None, typer.Option(case_sensitive=False, help="Exit with 1 on this action or a more severe one.")
    ] = None,
    preset: Preset = None,
    model: ModelFolder = None,
) -> None:
    """Judge one message."""
    if text is None and not image:
        raise typer.BadParameter("Give a text, an --image, or both.")
    verdict = load_settings(preset=preset, model=model).moderator().check(text or "", image or ())
    if as_json:
        print(json.dumps(verdict.to_dict()))
    else:
        from mannerly.cli.display import show_verdict  # noqa: PLC0415 - keeps --json quick to start

        show_verdict(text or "", verdict)
    if fail_on and verdict.action.reaches(fail_on):
        raise typer.Exit(1)


app.command()(scan)


@app.command()
def rewrite(
    text: Annotated[str, typer.Argument(help="The message.")],
    model: ModelFolder = None,
    rewriter: RewriterFolder = None,
) -> None:
    """Print the polite version of a message. Exits with 1 if nothing polite is left to say."""
    from mannerly.cli.display import printable  # noqa: PLC0415

    polite = load_settings(model=model, rewriter=rewriter).moderator().rewrite(text)
    if polite is None:
        print("Nothing polite is left to say.", file=sys.stderr)
        raise typer.Exit(1)
    print(printable(polite) if sys.stdout.isatty() else polite)


@app.command("hash")
def hash_pictures(pictures: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Print the hash of each confirmed scam picture, for the scam_pictures setting."""
    for picture in pictures:
        try:
            print(picture_hash(picture))
        except PictureError as error:
            raise FileError(f"{picture} cannot be read: {error}") from error


app.command()(bot.discord)
app.command()(bot.export)
app.command()(server.serve)
app.add_typer(server.keys, name="keys")
app.command()(workbench.explore)
app.command()(workbench.train)
app.command()(workbench.evaluate)
app.command()(training.train_rewriter)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except (MannerlyError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
