"""`mannerly serve` and `mannerly keys`."""

# ruff: noqa: PLC0415 - these need extras, and `check` must stay quick to start

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mannerly.cli.bot import prepared_bot
from mannerly.cli.options import ModelFolder, Preset
from mannerly.errors import SettingsError
from mannerly.settings import load_settings

if TYPE_CHECKING:
    from mannerly.store import Store

keys = typer.Typer(no_args_is_help=True, help="Create, list and revoke the server's API keys.")


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 is every network.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 picks a free one.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="How many processes answer requests.")] = 1,
    preset: Preset = None,
    model: ModelFolder = None,
    discord: Annotated[bool, typer.Option("--discord", help="Also run the Discord bot, on the same models.")] = False,
) -> None:
    """Run the APIs and the console."""
    from mannerly.server import run

    if discord and workers > 1:
        raise typer.BadParameter("--discord needs one worker. Beside several, run `mannerly discord` by itself.")
    settings = load_settings(preset=preset, model=model)
    run(settings, host, port, workers, prepared_bot(settings) if discord else None)


@keys.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what will use it.")] = "unnamed",
    scope: Annotated[
        Literal["score", "moderate"], typer.Option(help="moderate adds cases, settings and the console.")
    ] = "score",
) -> None:
    """Print a new key. From then on, every request needs a key."""
    from mannerly.store.keys import KeyScope, create_key

    with _changing() as store:
        key, secret = create_key(store, name, KeyScope(scope))
    print(secret)
    print(f"Key {key.id} may {scope}. Copy it now: it cannot be shown again.", file=sys.stderr)


@keys.command("list")
def list_keys() -> None:
    """Show the keys that are in use."""
    from mannerly.store import Store
    from mannerly.store.keys import all_keys

    with closing(Store(load_settings())) as store:
        for key in all_keys(store):
            if not key.revoked_at:
                print(f"{key.id}  {key.scope:<8}  {key.created_at:%Y-%m-%d}  {key.name!r}")


@keys.command()
def revoke(key_id: Annotated[str, typer.Argument(metavar="ID", help="As `mannerly keys list` shows it.")]) -> None:
    """Make a key useless, at once."""
    from mannerly.store.keys import revoke_key

    with _changing() as store:
        if not revoke_key(store, key_id):
            raise SettingsError("No key in use has that id. `mannerly keys list` shows them.")


@contextmanager
def _changing() -> Iterator["Store"]:
    """Ends when every running server knows of the change."""
    from mannerly.store import Store
    from mannerly.store.keys import KNOWN_AFTER

    with closing(Store(load_settings())) as store:
        yield store
    time.sleep(KNOWN_AFTER)
