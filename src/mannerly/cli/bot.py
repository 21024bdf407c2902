"""The `discord` and `export` commands."""

# ruff: noqa: PLC0415 - these need extras, and `check` must stay quick to start

import sys
from collections.abc import Callable, Coroutine
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mannerly.atomic import replacing
from mannerly.cli.options import ModelFolder, Preset
from mannerly.errors import FileError
from mannerly.moderator import Moderator
from mannerly.settings import Settings, load_settings

if TYPE_CHECKING:
    from mannerly.store import Store


def discord(
    preset: Preset = None,
    model: ModelFolder = None,
    shard: Annotated[int, typer.Option(min=0, help="Which shard this process is, counted from 0.")] = 0,
    shards: Annotated[int, typer.Option(min=1, help="How many processes share the bot's servers.")] = 1,
) -> None:
    """Run the Discord bot, with the token in DISCORD_TOKEN."""
    import asyncio
    import signal

    if shard >= shards:
        raise typer.BadParameter(f"With --shards {shards}, --shard goes from 0 to {shards - 1}.")
    settings = load_settings(preset=preset, model=model)
    bot = prepared_bot(settings, shard, shards)
    from mannerly.store import Store  # After the bot, whose extra includes the store's.

    # A service manager's stop is as orderly as Ctrl+C.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with closing(Store(settings)) as store, suppress(KeyboardInterrupt):
        asyncio.run(bot(settings.moderator(), store))


def prepared_bot(
    settings: Settings, shard: int = 0, shards: int = 1
) -> Callable[[Moderator, "Store"], Coroutine[None, None, None]]:
    """Fails for a missing extra or token, before a database and a key are made."""
    import logging

    from mannerly.discord.bot import run_bot, token_of
    from mannerly.queueing import CheckQueue

    token_of(settings)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    # With a queue of its own, a raid cannot make the APIs refuse requests, nor a flood of requests stall the bot.
    return lambda moderator, store: run_bot(settings, moderator, CheckQueue(), store, shard=shard, shards=shards)


def export(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="A .jsonl file. Else the lines are printed.")
    ] = None,
    community: Annotated[str | None, typer.Option(help="Only this one: a Discord server's id, or api.")] = None,
    with_discord: Annotated[
        bool,
        typer.Option(
            "--i-have-discords-permission", help="Include Discord messages, which need its permission for training."
        ),
    ] = False,
) -> None:
    """Write the cases that moderators have decided as a training file."""
    from mannerly.store import Store
    from mannerly.store.export import export as write

    if output and output.suffix.lower() != ".jsonl":
        raise FileError(f"The export is JSON Lines, so name it {output.with_suffix('.jsonl')}.")
    with closing(Store(load_settings())) as store:
        store.expire()
        if output:
            with replacing(output) as partial, partial.open("w", encoding="utf-8") as file:
                partial.chmod(0o600)
                counts = write(store, file, community, with_discord=with_discord)
        else:
            counts = write(store, sys.stdout, community, with_discord=with_discord)
    print(f"Decided cases exported: {counts['written']:,}.", file=sys.stderr)
    if counts["withheld"]:
        print(
            f"Cases from Discord left out: {counts['withheld']:,}. Its developer policy forbids training on its "
            "messages without its permission. If you have that, add --i-have-discords-permission.",
            file=sys.stderr,
        )
