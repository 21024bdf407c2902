"""The HTTP APIs and the console. Needs the `server` extra."""

from mannerly.errors import MissingExtraError

try:
    from mannerly.server.app import create_app
    from mannerly.server.running import run
except (ModuleNotFoundError, MissingExtraError) as error:
    raise MissingExtraError("server") from error

__all__ = ["create_app", "run"]
