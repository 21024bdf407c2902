"""What a failed request to Discord means."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from mannerly.discord.faults import RefusedError, UnreachableError


@contextmanager
def asking_discord() -> Iterator[None]:
    """Sorts what is left after discord.py's own retries into final and passing failures."""
    try:
        yield
    except discord.HTTPException as error:
        if error.status == 429 or error.status >= 500:
            raise UnreachableError(f"Discord answered with error {error.status}.") from error
        hint = " I may lack a permission, or a role above the member's." * (error.status == 403)
        raise RefusedError(f"Discord refused (error {error.code or error.status}).{hint}") from error
    except (OSError, aiohttp.ClientError) as error:
        raise UnreachableError("Discord cannot be reached.") from error
